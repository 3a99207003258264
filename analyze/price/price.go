// Package price turns token counts into money, from an embedded table of list prices and the
// updates and overrides that are laid over it. It does no I/O.
package price

import "github.com/convo/convo/parse/transcript"

// A File is the content of a price file, with a name for messages.
type File struct {
	Name string
	Data []byte
}

// Options say what to lay over the embedded table. The zero value adds nothing.
type Options struct{}

// A Table holds the prices of models. It is safe for concurrent use.
type Table struct{}

// A Tariff is what one model costs at one service tier in one region.
type Tariff struct{ estimated bool }

// A Cost is the price of some usage, by kind.
type Cost struct{ Input, CacheRead, CacheWrite5m, CacheWrite1h, Output, Fees transcript.Money }

// Total returns the sum of the parts.
func (c Cost) Total() transcript.Money {
	return c.Input + c.CacheRead + c.CacheWrite5m + c.CacheWrite1h + c.Output + c.Fees
}

// Load returns the table, which has no models yet.
func Load(Options) (*Table, error) { return &Table{}, nil }

// Tariff returns the prices of a model, or nil if it has none.
func (t *Table) Tariff(model, tier, region string) *Tariff { return nil }

// Canonical returns one id for all spellings of a model.
func (t *Table) Canonical(model string) string { return model }

// Estimated reports whether the prices are a guess.
func (f *Tariff) Estimated() bool { return f.estimated }

// Cost prices some usage.
func (f *Tariff) Cost(at transcript.Time, u *transcript.Usage, promptSize, searches int64) Cost {
	return Cost{}
}
