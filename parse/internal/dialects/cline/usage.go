package cline

import (
	"slices"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// settleCaching decides for each model whether its input includes the cached tokens. That varies with
// the client, its version and the provider, and nothing marks it. So it is taken to include them unless
// the provider is known not to, or some input is too small to hold them.
func (t *task) settleCaching() {
	t.cacheApart = map[model]bool{}
	for _, e := range t.entries {
		known := slices.Contains([]string{"anthropic", "openrouter", "cline", "openai-native", "deepseek"}, e.Model.Provider)
		if known || e.bill.Input < e.bill.CacheReads+e.bill.CacheWrites {
			t.cacheApart[e.Model] = true
		}
	}
}

func (t *task) usageOf(e *entry) transcript.Usage {
	u := e.bill.logged()
	if !t.cacheApart[e.Model] {
		u.Input -= u.CacheRead + u.CacheWrite5m
	}
	return u
}

func (t *task) settingOf(e *entry) transcript.Setting {
	return transcript.Setting{Model: e.Model.ID, Version: t.folder.version()}
}

// addCall returns the index of a request's call, or None if it has no tokens.
func (t *task) addCall(e *entry) int32 {
	if !e.bill.hasTokens() {
		if !t.hasTokens && len(e.replies) > 0 && e.bill.CancelReason == "" {
			t.Incomplete = "the provider reported no usage for a task"
		}
		return transcript.None
	}
	call := transcript.Call{Time: e.time(), Usage: t.usageOf(e), Stated: format.Dollars(e.bill.Cost)}
	if e.bill.CancelReason == "user_cancelled" {
		call.Flags |= transcript.Interrupted
	}
	if len(e.replies) > 0 {
		call.Duration = transcript.Between(call.Time, e.replies[0].time())
	}
	id, _ := t.UniqueKey(build.Calls, t.identify(e))
	return t.AddCall(call, id, t.settingOf(e))
}

// addCondensing adds a compaction by Roo Code, which states its cost and no tokens.
func (t *task) addCondensing(e *entry) {
	id, call := t.identify(e), int32(transcript.None)
	if cost := format.Dollars(e.Condensed.Cost); cost > 0 {
		paid := transcript.Call{Time: e.time(), Stated: cost, Purpose: transcript.PurposeCompaction, Grain: transcript.GrainTurn, Flags: transcript.Undivided}
		call = t.AddCall(paid, id, t.settingOf(e))
	}
	compaction := transcript.Compaction{Key: transcript.KeyOf(id), Time: e.time(), Keep: t.Here(), Before: max(0, e.Condensed.Before), Place: transcript.PlaceLocal}
	t.Compact(compaction, call, e.Condensed.Summary)
}

// addDeleted bills the calls that were removed when a checkpoint was restored, of which only sums are
// left. They join a total over all the task's calls, so that only what no call explains is added to
// the bill: the history may have kept the calls themselves.
func (t *task) addDeleted() {
	if len(t.deleted) == 0 {
		return
	}
	var models []transcript.ModelTotal
	add := func(model string, usage *transcript.Usage, stated transcript.Money) {
		at := slices.IndexFunc(models, func(m transcript.ModelTotal) bool { return m.Model == model })
		if at < 0 {
			at, models = len(models), append(models, transcript.ModelTotal{Model: model})
		}
		models[at].Usage.Add(usage)
		models[at].Stated += stated
	}
	for i := range t.Calls {
		add(t.Settings[t.Calls[i].Setting].Model, &t.Calls[i].Usage, t.Calls[i].Stated)
	}
	for _, e := range t.deleted {
		add(e.Model.ID, new(t.usageOf(e)), format.Dollars(e.bill.Cost))
	}
	total := transcript.Total{Time: t.deleted[len(t.deleted)-1].time(), Billed: true, Grain: transcript.GrainTurn, Models: models}
	total.Calls, total.Turn = int32(len(t.Calls)), t.TurnIndex()
	for total.Turn > 0 && t.Turns[total.Turn].Start > total.Time {
		total.Turn--
	}
	t.Totals = append(t.Totals, total)
}
