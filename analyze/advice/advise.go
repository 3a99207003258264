package advice

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/parse/transcript"
)

// Advice is one change that is worth making.
type Advice struct {
	Agent string
	// Set is the what-if that gives the saving. All its levers are of one kind.
	Set    lever.Set
	Saving Saving
	// Monthly is the saving at the same pace for a month, or nil where the period is too short to tell.
	Monthly *transcript.Money
	// Change is what the replay changed, and Tokens is the size of what the levers act on: the largest
	// prompt, the largest result, or the text to do without.
	Change Figures
	Tokens int64
	Edit   transcript.Edit
	// ChangesWork is true where the agent would not do the same work, so that the saving is no promise.
	ChangesWork bool
}

// A Plan is all the advice for a view.
type Plan struct {
	// Rows has the advice that leaves the work as it is, and then the rest, each with the largest saving first.
	Rows []Advice
	// Together is one replay of all the advice that leaves the work as it is. Savings overlap, so it is less than their sum.
	Together Advice
	// NotReplayed is the cost of the usage that is too coarse to replay.
	NotReplayed transcript.Money
}

// LeastPercent is the share of the bill that a change must save to be advised.
const LeastPercent = 2

// A question is a choice among the values of one lever, for one agent.
type question struct {
	// options go from the mildest to the harshest.
	options []Advice
	// alike is the share of the best saving at which a milder option is preferred.
	alike float64
}

// A Search says how to look for advice.
type Search struct {
	Clients Clients
	// Since and Until are the ends of the period that was asked for, or 0 where it is open.
	Since, Until, Now transcript.Time
	// Progress, if set, is told how far the search has come. Calls to it may overlap.
	Progress func(done, total int64)
}

// Advise searches the levers and their values for the changes that would have saved most.
func Advise(v *analyze.View, search Search) Plan {
	a := adviser{Search: search, view: v}
	survey := a.survey()
	inv := survey.inventory
	a.least = v.Totals().Cost * LeastPercent / 100
	var questions []question
	for _, agent := range slices.Sorted(maps.Keys(inv)) {
		asker := asker{ledger: v.Ledger(), agent: agent, client: search.Clients[agent], stock: inv[agent], alone: len(inv) == 1}
		questions = append(questions, asker.questions()...)
	}
	var options []*Advice
	for _, q := range questions {
		for i := range q.options {
			options = append(options, &q.options[i])
		}
	}
	// Trying the options is most of the work. The rest is about one more replay for each question.
	a.total = int64(len(options)+len(questions)) * int64(v.Totals().Calls)
	a.try(options, false)

	plan := Plan{Rows: a.choose(questions), NotReplayed: survey.actual.Coarse}
	slices.SortStableFunc(plan.Rows, func(x, y Advice) int {
		return cmp.Or(count(x.ChangesWork)-count(y.ChangesWork), cmp.Compare(y.Saving.Likely, x.Saving.Likely))
	})
	plan.Together = a.together(plan.Rows)
	a.scaleToMonth(&plan.Together)
	for i := range plan.Rows {
		a.scaleToMonth(&plan.Rows[i])
	}
	return plan
}

// scaleToMonth takes the period from the filter's start, if it has one, so that idle days count too.
func (a *adviser) scaleToMonth(row *Advice) {
	const day, month, shortest = 24 * 60 * 60 * 1000, 365.25 / 12, 3
	totals := a.view.Totals()
	start, end := totals.First, totals.Last
	if a.Since != 0 {
		// A start long before the first call only means "everything".
		start, end = max(a.Since, totals.First-7*day), min(cmp.Or(a.Until, a.Now), a.Now)
	}
	if days := math.Ceil(float64(end-start) / day); totals.First != 0 && days >= shortest {
		row.Monthly = new(transcript.Money(float64(row.Saving.Likely) * month / days))
	}
}

type adviser struct {
	Search
	view *analyze.View
	// least is the smallest saving worth advising.
	least transcript.Money
	// done and total count replayed calls.
	done  atomic.Int64
	total int64
}

type surveySums struct {
	*replays
	inventory inventory
}

func (s surveySums) Merge(other surveySums) {
	s.inventory.merge(other.inventory)
	s.actual.add(&other.actual, 1)
}

func (a *adviser) survey() surveySums {
	return analyze.Sum(a.view, func() surveySums {
		s := surveySums{newReplays(a.view, a.Clients, nil), inventory{}}
		s.visit = s.inventory.add
		return s
	})
}

// try replays the view once for all the options, and fills in their savings.
func (a *adviser) try(options []*Advice, ranged bool) {
	if len(options) == 0 {
		return
	}
	sets := make([]lever.Set, len(options))
	for i, option := range options {
		sets[i] = option.Set
	}
	sums := analyze.Sum(a.view, func() *replays {
		r := newReplays(a.view, a.Clients, sets)
		if r.ranged = ranged; a.Progress != nil {
			r.visit = func(_ *lever.Conversation, actual *Figures) {
				a.Progress(a.done.Add(int64(actual.Calls*len(sets))), a.total)
			}
		}
		return r
	})
	for i, option := range options {
		option.Saving, option.Change = sums.outcomes[i].saving(), sums.outcomes[i].change
	}
}

// choose answers each question. Where the chosen value might be a loss, the milder ones get their turn.
func (a *adviser) choose(questions []question) (rows []Advice) {
	for len(questions) > 0 {
		var chosen []*Advice
		var milder []question
		for _, q := range questions {
			if at := q.mildest(a.least); at >= 0 {
				chosen, milder = append(chosen, &q.options[at]), append(milder, question{q.options[:at], q.alike})
			}
		}
		a.try(chosen, true)
		questions = nil
		for i, option := range chosen {
			if option.Saving.Low > 0 {
				rows = append(rows, *option)
			} else {
				questions = append(questions, milder[i])
			}
		}
	}
	return rows
}

// mildest returns the index of the first option that saves nearly as much as the best, or -1 if none saves enough.
func (q *question) mildest(least transcript.Money) int {
	var best transcript.Money
	for i := range q.options {
		best = max(best, q.options[i].Saving.Likely)
	}
	enough := max(1, least, transcript.Money(q.alike*float64(best)))
	return slices.IndexFunc(q.options, func(option Advice) bool { return option.Saving.Likely >= enough })
}

// together returns the set of the rows that leave the work as it is. Levers can work against each
// other, as a longer cache does against frequent compactions, so if the whole set saves less than
// its best row, the rows that save least are left out.
func (a *adviser) together(rows []Advice) Advice {
	if at := slices.IndexFunc(rows, func(row Advice) bool { return row.ChangesWork }); at >= 0 {
		rows = rows[:at]
	}
	if len(rows) == 0 {
		return Advice{}
	}
	best := rows[0]
	var levers []lever.Lever
	var sets []*Advice
	for i, row := range rows {
		if levers = append(levers, row.Set.Levers()...); i > 0 {
			// The rows are for different levers or agents, so they never contradict each other.
			set, _ := lever.NewSet(levers...)
			sets = append(sets, &Advice{Set: set})
		}
	}
	a.try(sets[max(0, len(sets)-1):], true)
	if len(sets) > 0 && sets[len(sets)-1].Saving.Likely < best.Saving.Likely {
		a.try(sets, true)
	}
	for _, set := range sets {
		if set.Saving.Likely > best.Saving.Likely {
			best = *set
		}
	}
	return best
}
