package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// Totals are the client's running totals, from a cost-state record or a result event.
type Totals struct {
	Since  transcript.Time
	Models []ModelTotal
	// Last is a result's account of the main thread's last turn.
	Last   Usage
	Stated transcript.Money
	Failed bool
	err    error
}

// A ModelTotal is one model's part of [Totals].
type ModelTotal struct {
	transcript.ModelTotal
	window int64
	// unsplit is true when cache writes came without their lifetimes.
	unsplit bool
}

func (t *Totals) check() error { return cmp.Or(t.err, t.Last.err) }

func (t *Totals) decodeModels(c *jsonl.Cursor) {
	for name := range c.Fields() {
		var m ModelTotal
		var n counts
		m.Model = strings.TrimSuffix(string(name), WideSuffix)
		for key := range c.Fields() {
			switch string(key) {
			case "webSearchRequests":
				m.Searches = c.Int()
			case "costUSD":
				m.Stated = dollars(c)
			case "contextWindow":
				m.window = number(c)
			default:
				n.decodeField(c, key)
			}
		}
		var err error
		m.Usage, err = n.usage()
		m.unsplit = n.CacheWrite5m+n.CacheWrite1h == 0
		t.err = cmp.Or(t.err, err, checkSearches(m.Searches))
		t.Models = append(t.Models, m)
	}
	slices.SortStableFunc(t.Models, func(a, b ModelTotal) int { return strings.Compare(a.Model, b.Model) })
}

// Sums returns the totals by model. A model's two context windows are one model here.
func (t *Totals) Sums() []transcript.ModelTotal {
	var sums []transcript.ModelTotal
	for i := range t.Models {
		sums = AddTotal(sums, t.Models[i].ModelTotal)
	}
	return sums
}

// AddTotal adds m to a list that is in order of model.
func AddTotal(sums []transcript.ModelTotal, m transcript.ModelTotal) []transcript.ModelTotal {
	i, found := slices.BinarySearchFunc(sums, m.Model, compareModel)
	if !found {
		return slices.Insert(sums, i, m)
	}
	sum := &sums[i]
	sum.Tier, sum.Region = cmp.Or(sum.Tier, m.Tier), cmp.Or(sum.Region, m.Region)
	addUsage(&sum.Usage, &m.Usage)
	sum.Searches, sum.Stated = min(sum.Searches+m.Searches, MostSearches), min(sum.Stated+m.Stated, mostStated)
	return sums
}

func compareModel(m transcript.ModelTotal, model string) int { return strings.Compare(m.Model, model) }

// WindowOf returns the size of a model's context window, or 0.
func (t *Totals) WindowOf(model string) int64 {
	for i := range t.Models {
		if t.Models[i].Model == model || len(t.Models) == 1 {
			return t.Models[i].window
		}
	}
	return 0
}

// BorrowLifetimes gives the last turn's one-hour writes to the model that wrote most. Older clients
// split writes by lifetime only there.
func (t *Totals) BorrowLifetimes() {
	main := &t.Models[0]
	for i := range t.Models {
		if t.Models[i].Usage.CacheWrite5m > main.Usage.CacheWrite5m {
			main = &t.Models[i]
		}
	}
	if u := &main.Usage; main.unsplit {
		u.CacheWrite1h = min(t.Last.Tokens.CacheWrite1h, u.CacheWrite5m)
		u.CacheWrite5m -= u.CacheWrite1h
	}
}

// BorrowRates gives the last turn's region to every model, and its speed to the one that did most.
func (t *Totals) BorrowRates() {
	main := &t.Models[0]
	for i := range t.Models {
		if t.Models[i].Region = string(t.Last.Region); t.Models[i].Usage.Total() > main.Usage.Total() {
			main = &t.Models[i]
		}
	}
	main.Tier = string(t.Last.ChosenTier())
}
