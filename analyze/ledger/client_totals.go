package ledger

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// reconcileTotals compares each client's running total with the logged calls. If the total is the source's
// real record of usage, as in a saved log, the difference joins the bill. Otherwise it is reported as
// unlogged.
func (b *builder) reconcileTotals() {
	var entriesOf [][]int32
	for _, c := range b.Conversations {
		billed, running := c.clientTotals()
		if c.Session == nil || billed == nil && running.Total == nil {
			continue
		}
		if entriesOf == nil {
			entriesOf = b.EntriesBySession()
		}
		entries := &entriesOf[c.Session.Index]
		if running.Total != nil {
			running.inherited = b.inheritedTotal(running)
		}
		if running.inherited == nil && billed != nil {
			running.inherited = b.parentTotalOf(c)
		}
		for _, t := range billed {
			// A saved log does not say where its total began, but it is the same total as its transcript's.
			t.inherited = running.inherited
			b.billGap(t, entries)
			t.markSubagents()
		}
		if running.Total != nil {
			c.Session.Unlogged += b.unlogged(running, *entries)
		}
	}
}

// A gap is what remains of one model's total when the calls are taken from it.
type gap struct {
	transcript.ModelTotal
	// setting is that of the model's last call, or nil if it has none.
	setting *transcript.Setting
	from    []*transcript.ModelTotal
}

// A gapList has one gap for each model, however its id is spelt.
type gapList struct {
	gaps      []*gap
	options   *Options
	canonical map[string]string
}

// of returns nil for a model that is not listed.
func (l *gapList) of(model string) *gap {
	if _, known := l.canonical[model]; !known {
		l.canonical[model] = l.options.Canonical(model)
	}
	for _, g := range l.gaps {
		if g.Model == "" || l.canonical[g.Model] == l.canonical[model] {
			return g
		}
	}
	return nil
}

func (l *gapList) list(m *transcript.ModelTotal) {
	if g := l.of(m.Model); g != nil {
		g.Usage.Add(&m.Usage)
		g.Searches, g.Stated = g.Searches+m.Searches, g.Stated+m.Stated
		g.from = append(g.from, m)
	} else {
		l.gaps = append(l.gaps, &gap{ModelTotal: *m, from: []*transcript.ModelTotal{m}})
	}
}

// takeCalls takes the entries from their models' gaps, and returns those of no listed model.
func (l *gapList) takeCalls(entries []*Entry) (unlisted []*Entry) {
	for _, e := range entries {
		if g := l.of(e.Terms.Model); g != nil {
			g.subtract(&e.Call.Usage, int64(e.Call.Searches), e.Call.Stated)
			g.setting = e.Terms.Setting
		} else {
			unlisted = append(unlisted, e)
		}
	}
	return unlisted
}

// resolveAliases matches a model in a total with calls that were logged under another name. Behind a gateway
// or a cloud profile, the total has the name that was asked for, and a call has that of the model which
// answered. A name with a price is believed to be a model of its own, unless its prompt tokens equal those
// of the calls exactly.
func (l *gapList) resolveAliases(unlisted []*Entry, isPriced func(model string) bool) {
	prompts := map[string]int64{}
	for _, e := range unlisted {
		prompts[e.Terms.Model] += e.Call.Usage.Prompt()
	}
	models := slices.Sorted(maps.Keys(prompts))
	slices.SortStableFunc(models, func(a, b string) int { return cmp.Compare(prompts[b], prompts[a]) })
	renamed := map[*gap]bool{}
	for _, model := range models {
		var tightest *gap
		for _, g := range l.gaps {
			surplus := g.Usage.Prompt() - prompts[model]
			fits := g.setting == nil && !renamed[g] && (surplus == 0 || surplus > 0 && !isPriced(g.Model))
			if fits && (tightest == nil || g.Usage.Prompt() < tightest.Usage.Prompt()) {
				tightest = g
			}
		}
		if tightest != nil && model != "" && prompts[model] > 0 && l.of(model) == nil {
			tightest.Model, renamed[tightest] = model, true
		}
	}
}

// gaps returns, for each model, the part of a total that none of the entries explains.
func (b *builder) gaps(t clientTotal, entries []int32) []*gap {
	list := gapList{options: b.options, canonical: map[string]string{}}
	for _, total := range append(t.others, t.Total) {
		for i := range total.Models {
			list.list(&total.Models[i])
		}
	}
	if t.inherited != nil {
		for _, m := range t.inherited.Models {
			list.of(m.Model).subtract(&m.Usage, m.Searches, m.Stated)
		}
	}

	owner, span := t.thread.Conversation, t.span()
	var held []*Entry
	for _, i := range entries {
		e := &b.Entries[i]
		// A call that one export withholds is not billed itself, so another source's whole total must still
		// bill it.
		billedHere := t.Billed && !t.thread.Filtered && e.Call.Flags&transcript.Withheld != 0
		if span.holds(e.Call.Time) && (t.Subagents || e.Conversation() == owner) && !billedHere {
			held = append(held, e)
		}
	}
	if unlisted := list.takeCalls(held); len(list.gaps) == 1 && b.options.Clients[owner.Agent].LumpsTotals {
		for _, e := range unlisted {
			list.gaps[0].subtract(&e.Call.Usage, int64(e.Call.Searches), e.Call.Stated)
		}
	} else if len(unlisted) > 0 {
		list.resolveAliases(unlisted, func(model string) bool { return b.tariff(tariffID{model: model}) != nil })
		list.takeCalls(unlisted)
	}
	if t.Subagents && owner.Parent == nil {
		owner.Session.totalled = append(owner.Session.totalled, span)
	}
	for _, g := range list.gaps {
		g.clip()
	}
	return list.gaps
}

// rates returns the setting by which a gap is priced.
func (g *gap) rates() transcript.Setting {
	if g.setting == nil {
		return transcript.Setting{Model: g.Model, Tier: g.Tier, Region: g.Region}
	}
	setting := *g.setting
	setting.Model = cmp.Or(g.Model, setting.Model)
	return setting
}

// subtract does nothing to a nil gap, which stands for a model that the total does not list.
func (g *gap) subtract(u *transcript.Usage, searches int64, stated transcript.Money) {
	if g != nil {
		g.Usage.Subtract(u)
		g.Searches, g.Stated = g.Searches-searches, g.Stated-stated
	}
}

// clip raises negative counts to zero. A total may count one-hour cache writes as five-minute ones, so the
// two kinds are netted against each other first.
func (g *gap) clip() {
	u := &g.Usage
	writes := max(0, u.CacheWrite5m+u.CacheWrite1h)
	u.CacheWrite1h = min(max(0, u.CacheWrite1h), writes)
	u.CacheWrite5m = writes - u.CacheWrite1h
	u.Input, u.CacheRead, u.Output = max(0, u.Input), max(0, u.CacheRead), max(0, u.Output)
	u.Reasoning = max(0, u.Reasoning)
	g.Searches, g.Stated = max(0, g.Searches), max(0, g.Stated)
}

// billGap adds an entry for each model of which a billed total holds more than the calls do.
func (b *builder) billGap(t clientTotal, entries *[]int32) {
	s, c := t.thread, t.thread.Conversation
	for _, g := range b.gaps(t, *entries) {
		onlyStated := t.tokens() == 0 && g.Stated > 0 && g.setting == nil
		if g.Usage.Total() == 0 && g.Searches == 0 && !onlyStated {
			continue
		}
		setting := g.rates()
		at := cmp.Or(t.Time, s.End, s.Start)
		call := &transcript.Call{
			Time: at, Usage: g.Usage, Stated: g.Stated, Grain: max(t.Grain, transcript.GrainTurn),
			Searches: int32(min(g.Searches, math.MaxInt32)), Turn: t.Turn,
		}
		if g.Withheld && !c.hasPickedCopy(*g.from[0]) {
			call.Flags |= transcript.Withheld
		}
		if onlyStated {
			call.Flags |= transcript.Undivided
		}
		if b.Remainders == nil {
			b.Remainders = map[*transcript.ModelTotal]int32{}
		}
		index, turn := int32(len(b.Entries)), b.turnOfCall(s, call)
		for _, m := range g.from {
			b.Remainders[m] = index
		}
		*entries, turn.Remainder = append(*entries, index), &index
		b.Entries = append(b.Entries, Entry{
			Call: call, Terms: new(b.termsFor(s, &setting)), Turn: turn,
			Index: transcript.None, FirstUse: transcript.None,
		})
		c.Missing = false
	}
}

// markSubagents notes which of the subagents that left no usage a billed total holds.
func (t clientTotal) markSubagents() {
	owner := t.thread.Conversation
	if !t.Subagents || owner.Parent != nil {
		return
	}
	for _, c := range owner.Session.Subagents {
		c.InSum = c.InSum || c.Missing && t.span().holds(c.Start) && c.Start <= cmp.Or(t.Time, endOfTime)
	}
}

// unlogged prices what a running total holds beyond the calls. That is mostly side calls, such as for a
// title, which are made at the standard tier even in a fast session.
func (b *builder) unlogged(t clientTotal, entries []int32) (sum transcript.Money) {
	for _, g := range b.gaps(t, entries) {
		model, setting := g.Model, g.rates()
		if g.Stated == 0 {
			// A total over all models that states no cost is priced like the last call.
			model = setting.Model
		}
		tariff := b.tariff(tariffID{model: model, region: setting.Region})
		var cost transcript.Money
		switch {
		case tariff != nil:
			cost = tariff.Cost(cmp.Or(t.Time, t.thread.End), &g.Usage, 0, g.Searches).Total()
		case g.Usage.Total() > 0 || g.Searches > 0:
			cost = g.Stated
		}
		sum, b.Bill = sum+cost, b.Bill+float64(cost)
	}
	return sum
}

// hasPickedCopy reports whether another source bills a model's total that one export withholds.
// That happens when a saved log was exported in pieces, such as one for each model.
func (c *Conversation) hasPickedCopy(withheld transcript.ModelTotal) bool {
	picked := withheld
	picked.Withheld = false
	return slices.ContainsFunc(c.Threads, func(s *Thread) bool {
		return slices.ContainsFunc(s.Totals, func(t transcript.Total) bool { return t.Billed && slices.Contains(t.Models, picked) })
	})
}
