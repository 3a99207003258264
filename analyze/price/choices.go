package price

import (
	"slices"
	"strconv"
	"strings"
)

// WithoutTier returns an id without the tier that it names: gpt-5.5 for gpt-5.5-fast.
func (t *Table) WithoutTier(model string) string {
	_, said, _ := t.spellings(model)
	if at := strings.LastIndexAny(model, "-:"); said.tier != "" && at > 0 && strings.EqualFold(model[at+1:], said.tier) {
		return model[:at]
	}
	return model
}

// Newest returns, for each line, its model with the highest version, or "". A line is a word of its
// models' ids, as "opus" is of claude-opus-5-6.
func (t *Table) Newest(lines ...string) []string {
	newest := make([]string, len(lines))
	for i, line := range lines {
		newest[i] = t.newestOf(line)
	}
	return newest
}

// newestOf passes over an id with any further word, such as that of a special edition.
func (t *Table) newestOf(line string) (newest string) {
	var highest []int
	for _, id := range slices.Concat(t.embedded.IDs(), t.update.IDs()) {
		words := strings.FieldsFunc(id, func(r rune) bool { return r == '-' || r == '.' })
		var version []int
		for _, word := range words {
			// A longer number is a date.
			if number, err := strconv.Atoi(word); err == nil && len(word) <= 2 {
				version = append(version, number)
			}
		}
		const makerAndLine = 2
		if slices.Contains(words, line) && len(words) == len(version)+makerAndLine && slices.Compare(version, highest) > 0 && t.Cards(id) != nil {
			newest, highest = id, version
		}
	}
	return newest
}
