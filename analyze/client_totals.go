package analyze

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// endOfTime is later than any call.
const endOfTime = transcript.Time(math.MaxInt64)

// A tally is a client's running total, and the strand that logged it.
type tally struct {
	*transcript.Total
	strand *strand
}

// reconcileTotals sets each client's own count beside the calls. What it holds beyond them joins
// the bill where the total is the source's record of usage, and is unlogged otherwise.
func (b *builder) reconcileTotals() {
	var entriesOf [][]int32
	for _, c := range b.conversations {
		billed, running := c.tallies()
		if c.session == nil || billed == nil && running.Total == nil {
			continue
		}
		if entriesOf == nil {
			entriesOf = b.entriesBySession()
		}
		entries := &entriesOf[c.session.index]
		for _, t := range billed {
			b.bookGap(t, entries)
		}
		if running.Total != nil {
			c.session.unlogged += b.unlogged(running, *entries)
		}
	}
}

// tallies returns the totals that are billed, smallest first, and the newest of the others.
func (c *conversation) tallies() (billed []tally, running tally) {
	for _, s := range c.strands {
		for i := range s.Totals {
			switch t := (tally{&s.Totals[i], s}); {
			case !s.worked:
			case t.Billed:
				billed = append(billed, t)
			case running.Total == nil || running.strand == s || t.Time > running.Time:
				running = t
			}
		}
	}
	slices.SortStableFunc(billed, func(x, y tally) int {
		return cmp.Or(cmp.Compare(x.tokens(), y.tokens()), compareBools(x.isWithheld(), y.isWithheld()))
	})
	// The largest total of a whole session holds the others.
	if last := len(billed) - 1; last > 0 && billed[last].Grain == transcript.GrainSession {
		largest := slices.IndexFunc(billed, func(t tally) bool { return t.tokens() == billed[last].tokens() })
		billed = billed[largest : largest+1]
	}
	return billed, running
}

func (t tally) tokens() (sum int64) {
	for i := range t.Models {
		sum += t.Models[i].Usage.Total()
	}
	return sum
}

func (t tally) isWithheld() bool {
	return slices.ContainsFunc(t.Models, func(m transcript.ModelTotal) bool { return m.Withheld })
}

// until is the time of the first call that the total does not hold.
func (t tally) until() transcript.Time {
	if !t.Billed && int(t.Calls) < len(t.strand.Calls) {
		return t.strand.Calls[t.Calls].Time
	}
	return endOfTime
}

// A gap is what remains of one model's total when the calls are taken from it.
type gap struct {
	transcript.ModelTotal
	// setting is that of the model's last call.
	setting transcript.Setting
	from    *transcript.ModelTotal
}

// gaps returns, for each model, the part of a total that none of the entries explains.
func (b *builder) gaps(t tally, entries []int32) []gap {
	var gaps []gap
	canonical := map[string]string{}
	gapOf := func(model string) *gap {
		if _, known := canonical[model]; !known {
			canonical[model] = b.options.canonical(model)
		}
		for i := range gaps {
			if gaps[i].Model == "" || canonical[gaps[i].Model] == canonical[model] {
				return &gaps[i]
			}
		}
		return nil
	}
	for i, m := range t.Models {
		if g := gapOf(m.Model); g != nil {
			g.add(&m.Usage, m.Searches, m.Stated, 1)
		} else {
			gaps = append(gaps, gap{ModelTotal: m, from: &t.Models[i]})
		}
	}
	if start := b.inheritedTotal(t); start != nil {
		for _, m := range start.Models {
			gapOf(m.Model).add(&m.Usage, m.Searches, m.Stated, -1)
		}
	}

	owner, until := t.strand.conversation, t.until()
	for _, i := range entries {
		e := &b.entries[i]
		outside := e.call.Time != 0 && (e.call.Time < t.Since || e.call.Time >= until)
		if g := gapOf(e.plan.Model); g != nil && !outside && (t.Subagents || e.conversation() == owner) {
			g.add(&e.call.Usage, int64(e.call.Searches), e.call.Stated, -1)
			g.setting = *e.plan.Setting
		}
	}
	if t.Subagents && owner.parent == nil {
		owner.session.coveredUntil = max(owner.session.coveredUntil, until)
	}
	for i := range gaps {
		gaps[i].clip()
	}
	return gaps
}

// add does nothing to a nil gap, which stands for a model that the total does not list.
func (g *gap) add(u *transcript.Usage, searches int64, stated transcript.Money, sign int64) {
	if g != nil {
		addUsage(&g.Usage, u, sign)
		g.Searches += sign * searches
		g.Stated += transcript.Money(sign) * stated
	}
}

// clip leaves nothing negative. A total may not tell the two lifetimes of a write apart, so one
// makes up for the other first.
func (g *gap) clip() {
	u := &g.Usage
	writes := max(0, u.CacheWrite5m+u.CacheWrite1h)
	u.CacheWrite1h = min(max(0, u.CacheWrite1h), writes)
	u.CacheWrite5m = writes - u.CacheWrite1h
	u.Input, u.CacheRead, u.Output = max(0, u.Input), max(0, u.CacheRead), max(0, u.Output)
	u.Reasoning = max(0, u.Reasoning)
	g.Searches, g.Stated = max(0, g.Searches), max(0, g.Stated)
}

// inheritedTotal returns the total at which a fork's count began: its ancestor's, as it stood
// after the last call that the fork copied and after any compaction between that and the fork.
func (b *builder) inheritedTotal(t tally) *transcript.Total {
	if t.Since == 0 || !t.strand.worked {
		return nil
	}
	fork, began := t.strand.conversation, t.Time
	for _, index := range slices.Backward(t.strand.entryOf) {
		e := &b.entries[index]
		if e.conversation() != fork {
			return e.plan.strand.totalAfter(e.index, t.Since, began)
		}
		began = e.call.Time
	}
	if copied := t.strand.Compactions; len(copied) > 0 {
		for _, c := range b.compactions {
			if c.Key == copied[0].Key && !c.Key.IsZero() && c.strand.conversation != fork {
				return c.strand.totalAfter(c.At.Calls-1, t.Since, began)
			}
		}
	}
	return nil
}

// totalAfter returns the first total of one count that holds a call or, if only side calls were
// added to it by a time, the last of those. Failing that it returns the newest.
func (s *strand) totalAfter(call int32, since, by transcript.Time) (found *transcript.Total) {
	for i := range s.Totals {
		total := &s.Totals[i]
		if total.Since == since && (found == nil || found.Calls <= call || total.Calls == found.Calls && total.Time < by) {
			found = total
		}
	}
	return found
}

// bookGap adds an entry for each model of which a billed total holds more than the calls do.
func (b *builder) bookGap(t tally, entries *[]int32) {
	s, c := t.strand, t.strand.conversation
	for _, g := range b.gaps(t, *entries) {
		if g.Usage.Total() == 0 && g.Searches == 0 {
			continue
		}
		setting := g.setting
		setting.Model = cmp.Or(g.Model, setting.Model)
		at := cmp.Or(t.Time, s.End, s.Start)
		call := &transcript.Call{
			Time: at, Usage: g.Usage, Stated: g.Stated, Grain: max(t.Grain, transcript.GrainTurn),
			Searches: int32(min(g.Searches, math.MaxInt32)), Turn: t.Turn,
		}
		if g.Withheld {
			call.Flags = transcript.Withheld
		}
		if b.remainders == nil {
			b.remainders = map[*transcript.ModelTotal]int32{}
		}
		b.remainders[g.from] = int32(len(b.entries))
		*entries = append(*entries, int32(len(b.entries)))
		b.entries = append(b.entries, entry{
			call: call, plan: new(b.planFor(s, &setting)), turn: b.turnOfCall(s, call),
			index: transcript.None, firstUse: transcript.None,
		})
		c.missing = false
	}
}

// unlogged prices the gaps of a running total. Side calls do not take their session's speed.
func (b *builder) unlogged(t tally, entries []int32) (sum transcript.Money) {
	for _, g := range b.gaps(t, entries) {
		tariff := b.tariff(tariffID{model: g.Model, region: g.setting.Region})
		var cost transcript.Money
		switch {
		case tariff != nil:
			cost = tariff.Cost(cmp.Or(t.Time, t.strand.End), &g.Usage, 0, g.Searches).Total()
		case g.Usage.Total() > 0 || g.Searches > 0:
			cost = g.Stated
		}
		sum, b.bill = sum+cost, b.bill+float64(cost)
	}
	return sum
}
