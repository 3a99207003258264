package price

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze/price/internal/sheet"
	"github.com/convo/convo/parse/transcript"
)

// A match is what the layers say, together, of one id.
type match struct {
	// model is nil for an id without a price.
	model *sheet.Model
	id    string
	// source names the top layer that had a part in it.
	source string
	// embedded is true if the embedded table knows the model.
	embedded bool
	decorations
	// These are true when a layer gave rates for the decorated id itself, which then hold its premium.
	endpointInRates, tierInRates bool
	// unsure is the time in which an update changed the price without saying when.
	unsure span
}

// decorations are what an id says beyond its model, and that changes the price.
type decorations struct {
	endpoint sheet.Endpoint
	tier     string
}

// Canonical returns one id for all spellings of a model, or the model itself if it is unknown.
func (t *Table) Canonical(model string) string {
	m, _ := t.resolve(model)
	return cmp.Or(m.id, model)
}

// spellings returns the keys that may price an id, the most particular first. It follows aliases,
// and stops at the first key that the embedded table prices, since that price is whole by itself.
func (t *Table) spellings(id string) (keys []string, said decorations, err error) {
	var rest []string
	follow := func(id string) {
		rest, said.endpoint = sheet.Spellings(id), max(said.endpoint, sheet.EndpointOf(id))
	}
	for follow(id); len(rest) > 0; {
		key := rest[0]
		target, aliased := t.aliases[key]
		// An alias from a plain id to one of its own spellings comes back here, and is no loop.
		if seen := slices.Contains(keys, key); seen && aliased {
			if !slices.Contains(sheet.Spellings(target), key) {
				return nil, said, fmt.Errorf("the alias of %q leads back to itself", key)
			}
			aliased = false
		}
		keys, rest = append(keys, key), rest[1:]
		_, listed, found := t.embedded.Find(key)
		switch model, tier, hasMode := sheet.WithoutMode(key); {
		case aliased:
			follow(target)
		case listed.Alias != "":
			follow(listed.Alias)
		case found:
			return keys, said, nil
		case hasMode && len(rest) == 0:
			said.tier = cmp.Or(said.tier, tier)
			follow(model)
		}
	}
	return keys, said, nil
}

// resolve lays the update and each override over the embedded prices. Within a layer, what is said
// of us.anthropic.claude-opus-4-8 wins over what is said of claude-opus-4-8.
// Only overrides and aliases can make it fail, and [Load] has tried those.
func (t *Table) resolve(id string) (match, error) {
	keys, said, err := t.spellings(id)
	if err != nil {
		return match{}, err
	}
	m := match{decorations: said}
	if name, model, found := t.embedded.Find(keys[len(keys)-1]); found {
		m.model, m.id, m.source, m.embedded = &model, name, "embedded", true
	}
	for _, key := range slices.Backward(keys) {
		t.layUpdate(&m, key)
	}
	for _, o := range t.overrides {
		for _, key := range slices.Backward(keys) {
			name, found := o.ids[key]
			top := o.models[name]
			if !found || top.Resold && m.model != nil || top.OnlyAlias() {
				continue
			}
			laid, err := sheet.Lay(name, m.model, top)
			if err != nil {
				return match{}, o.file.Blame(name, err)
			}
			m.take(laid, &top, name, "override")
		}
	}
	return m, nil
}

func (t *Table) layUpdate(m *match, key string) {
	name, top, found := t.update.Find(key)
	if !found || m.model != nil && (top.Resold || t.outdates(t.update)) {
		return
	}
	// An id that is an alias follows its target, whatever price the update gives the id itself.
	_, listed, _ := t.embedded.Find(key)
	if _, aliased := t.aliases[key]; m.model != nil && (aliased || listed.Alias != "") {
		return
	}
	from := t.embedded.NextDay()
	if laid, changed, err := sheet.Refresh(name, m.model, top, from); err == nil {
		if m.take(laid, &top, name, "update"); changed {
			m.unsure = span{startOf(from), transcript.Time(t.update.Date.UnixMilli())}
		}
	}
}

// outdates reports whether this release has newer prices than an update that an earlier one fetched.
func (t *Table) outdates(update *sheet.Book) bool {
	return update.Date.Before(t.embedded.Date) && update.Over.Before(t.embedded.Date)
}

// take accepts the result of laying top, which a layer lists under name, over the match.
func (m *match) take(laid, top *sheet.Model, name, source string) {
	m.model, m.id, m.source = laid, cmp.Or(m.id, name), source
	if !top.HasRates() {
		return
	}
	_, tier, _ := sheet.WithoutMode(sheet.Key(name))
	m.tierInRates = m.tierInRates || tier != ""
	m.endpointInRates = m.endpointInRates || sheet.EndpointOf(name) != sheet.Direct && sheet.EndpointOf(name) == m.endpoint
	m.unsure = span{}
}
