package analyze

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const evidenceQuoteRunes = 40

// quote names a tool use in a line of evidence. Of a long path it keeps the end.
func (u *use) quote() string {
	text := []rune(strings.Join(strings.Fields(cmp.Or(u.strand.Texts.Get(u.tool.Summary), u.kind().Name)), " "))
	switch {
	case len(text) <= evidenceQuoteRunes:
		return "`" + string(text) + "`"
	case u.tool.Target != 0:
		return "`…" + string(text[len(text)-evidenceQuoteRunes+1:]) + "`"
	default:
		return "`" + string(text[:evidenceQuoteRunes-1]) + "…`"
	}
}

func listed(labels []string) string {
	const most = 3
	switch last := len(labels) - 1; {
	case last <= 0:
		return strings.Join(labels, "")
	case last < most:
		return strings.Join(labels[:last], ", ") + " and " + labels[last]
	default:
		return fmt.Sprintf("%s and %d more", strings.Join(labels[:most], ", "), len(labels)-most)
	}
}

func counted(count int64, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return grouped(count) + " " + many
}

// grouped writes a count with commas between its thousands.
func grouped(count int64) string {
	if count < 1000 {
		return strconv.FormatInt(count, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(count/1000), count%1000)
}
