package analyze

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

const (
	oneMinute   transcript.Time = 60 * 1000
	oneHour                     = 60 * oneMinute
	blockLength                 = 5 * oneHour
	// shortestPace keeps the first calls of a block from being taken for its pace.
	shortestPace = 5 * oneMinute
)

// A Block is a five-hour window. It opens on the hour of the first call that no earlier one holds.
type Block struct {
	Spend
	// End is the first moment after the block. All four times are zero for undated usage.
	Start, End, FirstCall, LastCall transcript.Time
	Active                          bool
	// Models are sorted.
	Models []string
	// PerHour is the pace from the first call to the last or, in the active block, to now. Projected
	// is what the active block will have cost if that pace holds to its end.
	PerHour, Projected *transcript.Money
}

// Blocks lists the windows that hold a picked call, in order of time, and then any undated usage.
// A window is the account's, so it is placed by all calls of the agents in view, picked or not.
func (v *View) Blocks(now transcript.Time) []Block {
	picked, starts := v.placeBlocks()
	blocks := make([]Block, len(starts)+1)
	for i, start := range starts {
		blocks[i].Start, blocks[i].End = start, start+blockLength
	}
	for at, hour := range picked.hours {
		index := len(starts)
		if !at.undated {
			index = blockAt(starts, at.hour)
		}
		blocks[max(0, index)].absorb(hour)
	}
	blocks = slices.DeleteFunc(blocks, func(b Block) bool { return b.Models == nil })
	for i := range blocks {
		blocks[i].Models = distinct(blocks[i].Models)
		blocks[i].pace(now)
	}
	return blocks
}

// placeBlocks returns the picked calls by hour, and the start of each window of their agents.
func (v *View) placeBlocks() (*hourSums, []transcript.Time) {
	var pass Pass
	whole := v
	if v.filtered {
		whole = &View{ledger: v.ledger}
	}
	begin := func() *hourSums { return &hourSums{hours: map[agentHour]*Block{}} }
	picked, all := Join(&pass, v, begin), Join(&pass, whole, func() activeHours { return activeHours{} })
	return picked(), all().blockStarts(picked().agents())
}

// blockAt returns the index of the last window that starts by a time, or -1.
func blockAt(starts []transcript.Time, at transcript.Time) int {
	return sort.Search(len(starts), func(i int) bool { return starts[i] > at }) - 1
}

const blockDimension = "block"

// blocksOf returns the dimension whose values are the starts of the windows that [View.Blocks] lists
// for a filter. It reads the ledger, since each window's place depends on the calls before it.
func blocksOf(l *ledger.Ledger, filter Filter) (Dimension, error) {
	filter.Where = slices.DeleteFunc(slices.Clone(filter.Where), func(c Condition) bool { return c.Dimension == blockDimension })
	v, err := Select(l, filter)
	if err != nil {
		return nil, err
	}
	_, starts := v.placeBlocks()
	names := make([]string, len(starts))
	for i, start := range starts {
		names[i] = time.UnixMilli(int64(start)).In(l.Options.Location).Format(time.RFC3339)
	}
	valuer := func(e *ledger.Entry) string {
		if i := blockAt(starts, e.Call.Time); i >= 0 && e.Call.Time != 0 {
			return names[i]
		}
		return ""
	}
	return func() Valuer { return valuer }, nil
}

// An agentHour is an hour in which an agent made calls. Undated usage has one of its own.
type agentHour struct {
	agent   string
	hour    transcript.Time
	undated bool
}

func hourOf(e *ledger.Entry) agentHour {
	at := e.Call.Time
	return agentHour{agent: e.Terms.Thread.Agent, hour: at - (at%oneHour+oneHour)%oneHour, undated: at == 0}
}

// hourSums are the picked calls by hour. Where the blocks begin is known only once all calls have been seen.
type hourSums struct{ hours map[agentHour]*Block }

func (s *hourSums) of(at agentHour) *Block {
	if s.hours[at] == nil {
		s.hours[at] = &Block{}
	}
	return s.hours[at]
}

func (s *hourSums) Add(p *Picked) {
	for e, picked := range p.Calls() {
		b, at := s.of(hourOf(e)), e.Call.Time
		b.Add(e, picked)
		b.FirstCall, b.LastCall = min(cmp.Or(b.FirstCall, at), at), max(b.LastCall, at)
		if !slices.Contains(b.Models, e.Terms.ModelID) {
			b.Models = append(b.Models, e.Terms.ModelID)
		}
	}
}

func (s *hourSums) Merge(other *hourSums) {
	for at, hour := range other.hours {
		s.of(at).absorb(hour)
	}
}

func (s *hourSums) agents() map[string]bool {
	agents := map[string]bool{}
	for at := range s.hours {
		agents[at.agent] = true
	}
	return agents
}

func (b *Block) absorb(part *Block) {
	b.Merge(&part.Spend)
	b.FirstCall, b.LastCall = min(cmp.Or(b.FirstCall, part.FirstCall), part.FirstCall), max(b.LastCall, part.LastCall)
	b.Models = append(b.Models, part.Models...)
}

// activeHours are the hours of all calls, even those that an export withholds.
type activeHours map[agentHour]bool

func (h activeHours) Add(p *Picked) {
	for i := range p.Family.Entries {
		h[hourOf(&p.Family.Entries[i])] = true
	}
}

func (h activeHours) Merge(other activeHours) { maps.Copy(h, other) }

func (h activeHours) blockStarts(agents map[string]bool) []transcript.Time {
	var hours, starts []transcript.Time
	for at := range h {
		if agents[at.agent] && !at.undated {
			hours = append(hours, at.hour)
		}
	}
	slices.Sort(hours)
	for _, hour := range hours {
		if starts == nil || hour >= starts[len(starts)-1]+blockLength {
			starts = append(starts, hour)
		}
	}
	return starts
}

func (b *Block) pace(now transcript.Time) {
	b.Active = b.Start <= now && now < b.End
	if !b.Priced || b.FirstCall == 0 {
		return
	}
	until := b.LastCall
	if b.Active {
		until = max(until, now)
	}
	perMilli := float64(b.Cost) / float64(max(until-b.FirstCall, shortestPace))
	b.PerHour = new(nearestMoney(perMilli * float64(oneHour)))
	if b.Active {
		b.Projected = new(nearestMoney(float64(b.Cost) + perMilli*float64(b.End-until)))
	}
}

func nearestMoney(nanos float64) transcript.Money {
	return transcript.Money(min(math.Round(nanos), 1<<62))
}
