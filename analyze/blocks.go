package analyze

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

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
	starts := v.blockStarts()
	blocks := make([]Block, len(starts)+1)
	for i, start := range starts {
		blocks[i].Start, blocks[i].End = start, start+blockLength
	}
	for _, f := range v.families {
		for e, s := range v.picked(f) {
			at, b := e.call.Time, &blocks[len(starts)]
			if at != 0 {
				b = &blocks[sort.Search(len(starts), func(i int) bool { return starts[i] > at })-1]
			}
			b.add(e, s)
			b.FirstCall, b.LastCall = min(cmp.Or(b.FirstCall, at), at), max(b.LastCall, at)
			if !slices.Contains(b.Models, e.plan.model) {
				b.Models = append(b.Models, e.plan.model)
			}
		}
	}
	blocks = slices.DeleteFunc(blocks, func(b Block) bool { return b.Models == nil })
	for i := range blocks {
		blocks[i].Models = distinct(blocks[i].Models)
		blocks[i].pace(now)
	}
	return blocks
}

func (v *View) blockStarts() []transcript.Time {
	var agents []string
	for _, f := range v.families {
		for e := range v.picked(f) {
			if agent := e.plan.strand.Agent; !slices.Contains(agents, agent) {
				agents = append(agents, agent)
			}
		}
	}
	var hours []transcript.Time
	for _, f := range v.ledger.families {
		for i := range f.entries {
			e := &f.entries[i]
			hour := e.call.Time - (e.call.Time%oneHour+oneHour)%oneHour
			if e.call.Time != 0 && (hours == nil || hours[len(hours)-1] != hour) && slices.Contains(agents, e.plan.strand.Agent) {
				hours = append(hours, hour)
			}
		}
	}
	slices.Sort(hours)
	var starts []transcript.Time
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

// A Limit is the latest word of a provider on one of an account's usage limits.
type Limit struct {
	transcript.Limit
	Agent string
	// Stale is true once the window that it describes is over.
	Stale bool
}

// Limits lists the limits as they were last logged. They are the account's, so of a filter only
// the conditions on the agent count.
func (l *Ledger) Limits(filter Filter, now transcript.Time) []Limit {
	var limits []Limit
	for _, f := range l.families {
		for _, m := range f.members {
			for _, logged := range m.thread.Limits {
				// The first histories and exports named an account's meter by its slot in the log.
				if logged.Name == "primary" || logged.Name == "secondary" {
					logged.Name = m.thread.Agent
				}
				limits = keepLatest(limits, Limit{Limit: logged, Agent: m.thread.Agent})
			}
		}
	}
	for i := range limits {
		limit := &limits[i]
		limit.Stale = now >= cmp.Or(limit.Resets, limit.Time+cmp.Or(transcript.Time(limit.WindowMinutes)*oneMinute, blockLength))
	}
	slices.SortFunc(limits, func(a, b Limit) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Name, b.Name), cmp.Compare(a.WindowMinutes, b.WindowMinutes))
	})
	return slices.DeleteFunc(limits, func(limit Limit) bool { return !filter.admits(limit.Agent) })
}

// isSameMeter goes by name and window. Some clients log a window a minute short, as 299 for five hours.
func (l *Limit) isSameMeter(other Limit) bool {
	apart := l.WindowMinutes - other.WindowMinutes
	return l.Agent == other.Agent && l.Name == other.Name && max(apart, -apart) <= 1
}

func keepLatest(limits []Limit, next Limit) []Limit {
	i := slices.IndexFunc(limits, next.isSameMeter)
	if i < 0 {
		return append(limits, next)
	}
	kept := &limits[i]
	if cmp.Or(cmp.Compare(next.Time, kept.Time), cmp.Compare(next.Resets, kept.Resets), cmp.Compare(next.UsedPercent, kept.UsedPercent)) > 0 {
		*kept = next
	}
	return limits
}

// admits reports whether the filter's conditions on the agent, if it has any, let this one through.
func (f *Filter) admits(agent string) bool {
	onAgent := slices.DeleteFunc(slices.Clone(f.Where), func(c Condition) bool { return c.Dimension != "agent" })
	return len(onAgent) == 0 || slices.ContainsFunc(onAgent, func(c Condition) bool { return matches(strings.ToLower(c.Value), agent) })
}
