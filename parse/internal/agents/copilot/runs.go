package copilot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// runs keeps the usage of the runs whose calls are not known one by one. A run lasts from a start or
// a resume to the next.
type runs struct {
	Open run
	// Last has the totals of the last shutdown, as they were logged.
	Last map[string]modelMetrics
	// Sums has the usage of each such run that has ended.
	Sums []runSum
	// Short is true if one of them lost usage: it ended without totals, or they forgot some of its calls.
	Short bool
}

// A run is what the messages of one run have shown so far.
type run struct {
	// Itemised is true once the usage of one of its calls is known. Its totals are then not needed.
	Itemised bool
	Replies  int64
	// Output is by model. Older releases name none.
	Output map[string]int64
	// BeforeCompaction is the output up to its last compaction, which some releases drop from their totals.
	BeforeCompaction int64
	End              transcript.Time
}

type runSum struct {
	Time   transcript.Time
	Models modelSums
}

type modelSums map[string]transcript.ModelTotal

func (sums modelSums) add(model string, usage transcript.Usage, stated transcript.Money) {
	sum := sums[model]
	sum.Usage.Add(&usage)
	sums[model] = transcript.ModelTotal{Model: model, Usage: sum.Usage, Stated: sum.Stated + stated}
}

func (r *runs) addReply(model string, output *int64, at transcript.Time) {
	r.Open.Replies, r.Open.End = r.Open.Replies+1, at
	if output != nil {
		if r.Open.Output == nil {
			r.Open.Output = map[string]int64{}
		}
		r.Open.Output[model] += *output
	}
}

func (r *run) output() (sum int64) {
	for _, tokens := range r.Output {
		sum += tokens
	}
	return sum
}

// isShort reports whether the run has replies of which at most the output is known.
func (r *run) isShort() bool { return r.Replies > 0 && !r.Itemised }

// outputSum gives the output of messages that name no model to the one in use.
func (r *run) outputSum(inUse string) runSum {
	sum := runSum{Time: r.End, Models: modelSums{}}
	for model, tokens := range r.Output {
		sum.Models.add(cmp.Or(model, inUse), transcript.Usage{Output: tokens}, 0)
	}
	return sum
}

// abandon ends a run that has no totals.
func (r *runs) abandon(inUse string) {
	if r.Open.isShort() {
		r.Sums, r.Short = append(r.Sums, r.Open.outputSum(inUse)), true
	}
	r.Open = run{}
}

func (r *runs) shutDown(totals map[string]modelMetrics, inUse string, at transcript.Time) {
	if len(totals) == 0 {
		r.abandon(inUse)
		return
	}
	if !r.Open.Itemised {
		sum, before := runSum{Time: at, Models: modelSums{}}, r.carriedOver(totals)
		for model, m := range totals {
			sum.Models.add(model, m.Usage.less(before[model].Usage).usage(), credits(m.NanoAIU-before[model].NanoAIU))
		}
		if lost := r.Open.output() - grown(totals, before).output; lost > 0 && r.Open.BeforeCompaction > 0 {
			sum.Models.add(inUse, transcript.Usage{Output: lost}, 0)
			r.Short = true
		}
		r.Sums = append(r.Sums, sum)
	}
	r.Open, r.Last = run{}, totals
}

// carriedOver returns the earlier totals that are part of a run's totals, or nil. Older releases count
// from zero in each run, and newer ones go on. The reading that better fits the run's messages is taken.
func (r *runs) carriedOver(totals map[string]modelMetrics) map[string]modelMetrics {
	for model, before := range r.Last {
		if now := totals[model]; now.Usage.less(before.Usage).check() != nil {
			return nil
		}
	}
	misfit := func(g growth) int64 {
		if output := r.Open.output(); output > 0 {
			return min(distance(g.output, output), distance(g.output, output-r.Open.BeforeCompaction))
		}
		return distance(g.requests, r.Open.Replies)
	}
	if misfit(grown(totals, nil)) < misfit(grown(totals, r.Last)) {
		return nil
	}
	return r.Last
}

type growth struct{ output, requests int64 }

func grown(totals, before map[string]modelMetrics) (g growth) {
	for model, m := range totals {
		g.output += m.Usage.Output - before[model].Usage.Output
		g.requests += m.Requests.Count - before[model].Requests.Count
	}
	return g
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

func (c counts) less(before counts) counts {
	return counts{
		Input: c.Input - before.Input, CacheRead: c.CacheRead - before.CacheRead, CacheWrite: c.CacheWrite - before.CacheWrite,
		Output: c.Output - before.Output, Reasoning: max(0, c.Reasoning-before.Reasoning),
	}
}

// sumRuns gives the session a total for each run whose calls are not known. What is billed of a total
// is what calls and earlier totals do not explain, so each total holds those too. If another source
// has the run's calls after all, nothing is left to bill.
func (p *parser) sumRuns() {
	session, sums := p.main(), p.Runs.Sums
	if p.Runs.Open.isShort() {
		sums = append(slices.Clip(sums), p.Runs.Open.outputSum(p.Speakers[""].Model))
	}
	if session.Incomplete = ""; p.Runs.Short || p.Runs.Open.isShort() {
		session.Incomplete = "Copilot logged no input tokens for a part of the session"
	}
	running := modelSums{}
	p.eachOwnCall(func(t *transcript.Thread, call *transcript.Call) {
		running.add(t.Settings[call.Setting].Model, call.Usage, call.Stated)
	})
	session.Totals = nil
	for _, sum := range sums {
		if len(sum.Models) == 0 {
			continue
		}
		for _, m := range sum.Models {
			running.add(m.Model, m.Usage, m.Stated)
		}
		total := transcript.Total{Since: p.Forked, Time: sum.Time, Billed: true, Grain: transcript.GrainSession, Subagents: true}
		for _, model := range slices.Sorted(maps.Keys(running)) {
			total.Models = append(total.Models, running[model])
		}
		session.AddTotal(total)
	}
}
