// Package price turns token counts into money, from an embedded table of list prices and the
// update and overrides that are laid over it. It does no I/O.
package price

import (
	_ "embed"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"github.com/convo/convo/analyze/price/internal/sheet"
)

//go:generate go run ./internal/generate

//go:embed table.toml
var embedded []byte

// A File is the content of a price file, with a name for messages.
type File struct {
	Name string
	Data []byte
}

// Options say what to lay over the embedded table, in rising order of precedence.
// The zero value adds nothing.
type Options struct {
	// Update is a result of [Update]. Nil data means that there is none.
	Update File
	// Config is a TOML file, of which only the table "prices" is read.
	Config File
	// Overrides are price files: convo's own shape as TOML or JSON, its listing, or a published list.
	Overrides []File
	// Aliases map an id as logged to the model that it stands for.
	Aliases map[string]string
	// Discount is the fraction taken off every price, from 0 to below 1.
	Discount float64
}

// A Table holds the prices of models. It is safe for concurrent use.
type Table struct {
	embedded, update *sheet.Book
	overrides        []overrides
	// aliases holds the user's aliases by key.
	aliases  map[string]string
	discount float64
	options  Options
}

// overrides are the models of one price file, by key.
type overrides struct {
	file   *sheet.Document
	models sheet.Sheet
	ids    map[string]string
}

// Load returns the embedded table with the options laid over it.
func Load(o Options) (*Table, error) {
	if !(o.Discount >= 0 && o.Discount < 1) {
		return nil, fmt.Errorf("the discount is %v, not a fraction from 0 to below 1", o.Discount)
	}
	t := &Table{aliases: map[string]string{}, discount: o.Discount, options: o}
	var err error
	if t.embedded, err = sheet.OpenBook(embedded); err != nil {
		return nil, fmt.Errorf("embedded prices: %w", err)
	}
	if o.Update.Data != nil {
		if t.update, err = sheet.OpenBook(o.Update.Data); err != nil {
			return nil, fmt.Errorf("%s: %w; run `convo prices update` to replace it, or delete it", o.Update.Name, err)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(o.Aliases)) {
		t.aliases[sheet.Key(id)] = o.Aliases[id]
	}
	if len(o.Config.Data) > 0 {
		if err := t.addOverrides(o.Config, (*sheet.Document).ReadSection); err != nil {
			return nil, err
		}
	}
	for _, f := range o.Overrides {
		if err := t.addOverrides(f, (*sheet.Document).Read); err != nil {
			return nil, err
		}
	}
	if err := t.check(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Table) addOverrides(f File, read func(*sheet.Document) (sheet.Sheet, error)) error {
	o := overrides{file: sheet.Open(f.Name, f.Data), ids: map[string]string{}}
	var err error
	if o.models, err = read(o.file); err != nil {
		return err
	}
	for id, m := range o.models {
		o.ids[sheet.Key(id)] = id
		if m.Alias != "" {
			t.aliases[sheet.Key(id)] = m.Alias
		}
	}
	t.overrides = append(t.overrides, o)
	return nil
}

// check resolves every override and alias, so that a fault such as a loop of aliases is reported at
// the start and not at the first call of that model.
func (t *Table) check() error {
	for _, o := range t.overrides {
		for _, id := range slices.Sorted(maps.Keys(o.models)) {
			if _, err := t.resolve(id); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(t.aliases)) {
		if _, _, err := t.spellings(key); err != nil {
			return err
		}
	}
	return nil
}

// Fingerprint returns a hash of all that was laid over the embedded table, the whole of each file included.
func (t *Table) Fingerprint() uint64 {
	hash := fnv.New64a()
	fmt.Fprintln(hash, t.options.Aliases, t.discount)
	for _, f := range slices.Concat([]File{t.options.Update, t.options.Config}, t.options.Overrides) {
		fmt.Fprintf(hash, "%d %s", len(f.Data), f.Data)
	}
	return hash.Sum64()
}

// Date returns the day of the newest prices: that of the update, or else of the embedded table.
func (t *Table) Date() time.Time {
	if t.update != nil && t.update.Date.After(t.embedded.Date) {
		return t.update.Date
	}
	return t.embedded.Date
}

// Discount returns the fraction that is taken off every price. A nil Table has none.
func (t *Table) Discount() float64 {
	if t == nil {
		return 0
	}
	return t.discount
}

// Update checks a downloaded list of prices, and returns it in the form that [Options.Update] takes,
// with the number of models that it priced. Models that only the previous update had are kept,
// unless that update is damaged.
func Update(download File, previous []byte, now time.Time) (stored []byte, models int, err error) {
	base, err := Load(Options{})
	if err != nil {
		return nil, 0, err
	}
	file := sheet.Open(download.Name, download.Data)
	s, err := file.Read()
	if err != nil {
		return nil, 0, err
	}
	models = len(s)
	fresh := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(s)) {
		known, _ := base.resolve(id)
		if _, _, err := sheet.Refresh(id, known.model, s[id], base.embedded.NextDay()); err != nil {
			return nil, 0, file.Blame(id, err)
		}
		fresh[sheet.Key(id)] = true
	}
	old, _ := sheet.OpenBook(previous)
	for _, id := range old.IDs() {
		if _, m, found := old.Find(sheet.Key(id)); found && !fresh[sheet.Key(id)] {
			// A resold price counts only where there is no other, so this one cannot hide a newer embedded one.
			m.Resold = m.Resold || base.outdates(old)
			s[id] = m
		}
	}
	stored, err = s.Write(sheet.Edition{Date: now, Over: base.embedded.Date})
	return stored, models, err
}
