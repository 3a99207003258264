package price

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze/price/internal/sheet"
)

// A match is what the layers say, together, of one id.
type match struct {
	// model is nil for an id without a price.
	model *sheet.Model
	id    string
	// source names the top layer that had a part in it.
	source string
	// regional is true when the id names a regional endpoint and the rates are not yet that endpoint's.
	regional bool
}

// Canonical returns one id for all spellings of a model, or the model itself if it is unknown.
func (t *Table) Canonical(model string) string {
	m, _ := t.resolve(model)
	return cmp.Or(m.id, model)
}

// spellings returns the keys that may price an id, the most particular first. It follows aliases,
// and stops at a model of the embedded table, which owes nothing to its plainer spellings.
func (t *Table) spellings(id string) ([]string, error) {
	var keys []string
	for rest := sheet.Spellings(id); len(rest) > 0; {
		key := rest[0]
		target, aliased := t.aliases[key]
		// An alias from a plain id to one of its own spellings comes back here, and is no loop.
		if seen := slices.Contains(keys, key); seen && aliased {
			if !slices.Contains(sheet.Spellings(target), key) {
				return nil, fmt.Errorf("the alias of %q leads back to itself", key)
			}
			aliased = false
		}
		keys, rest = append(keys, key), rest[1:]
		if aliased {
			rest = sheet.Spellings(target)
		} else if _, m, found := t.embedded.Find(key); m.Alias != "" {
			rest = sheet.Spellings(m.Alias)
		} else if found {
			break
		}
	}
	return keys, nil
}

// resolve lays the layers over one another, and within each the particular over the plain.
// Only overrides and aliases can make it fail, and [Load] has tried those.
func (t *Table) resolve(id string) (match, error) {
	keys, err := t.spellings(id)
	if err != nil {
		return match{}, err
	}
	m := match{regional: slices.ContainsFunc(keys, sheet.Regional)}
	if name, model, found := t.embedded.Find(keys[len(keys)-1]); found {
		m.model, m.id, m.source = &model, name, "embedded"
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
			m.take(laid, name, "override")
		}
	}
	return m, nil
}

func (t *Table) layUpdate(m *match, key string) {
	name, top, found := t.update.Find(key)
	if !found || m.model != nil && (top.Resold || t.outdates(t.update)) {
		return
	}
	// What the update says of an alias is no news about the model behind it.
	_, listed, _ := t.embedded.Find(key)
	if _, aliased := t.aliases[key]; m.model != nil && (aliased || listed.Alias != "") {
		return
	}
	if laid, err := sheet.Refresh(name, m.model, top); err == nil {
		m.take(laid, name, "update")
	}
}

// outdates reports whether this release has newer prices than an update that an earlier one fetched.
func (t *Table) outdates(update *sheet.Book) bool {
	return update.Date.Before(t.embedded.Date) && update.Over.Before(t.embedded.Date)
}

func (m *match) take(model *sheet.Model, name, source string) {
	m.model, m.id, m.source = model, cmp.Or(m.id, name), source
	m.regional = m.regional && !sheet.Regional(sheet.Key(name))
}
