package cline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// TaskKey matches a subtask with the tool use that started it, which names no id.
func TaskKey(prompt string) transcript.Key {
	return transcript.KeyOf([]byte(strings.TrimSpace(prompt)))
}

// A helper is one of Cline's subagents. It has no files of its own, and its tools are not logged.
type helper struct {
	Prompt string  `json:"prompt"`
	Status string  `json:"status"`
	Result string  `json:"result"`
	Input  int64   `json:"inputTokens"`
	Output int64   `json:"outputTokens"`
	Cost   float64 `json:"totalCost"`
}

func (h *helper) outcome() transcript.Outcome {
	switch h.Status {
	case "completed":
		return transcript.OutcomeCompleted
	case "failed":
		return transcript.OutcomeFailed
	}
	return transcript.OutcomeOpen
}

func helpersIn(report *entry) []helper {
	var text struct {
		Items []helper `json:"items"`
	}
	if report == nil || format.Unmarshal([]byte(report.Text), &text) != nil {
		return nil
	}
	return text.Items
}

// noteHelpers keeps a report of subagents until their usage follows. It replaces an earlier report of
// the same ones, which is the case if no request lies between the two.
func (t *task) noteHelpers(report *entry) {
	if t.helpers != nil && len(t.Calls) > 0 && t.Calls[len(t.Calls)-1].Time > t.helpers.time() {
		t.addHelpers(nil)
	}
	t.helpers = report
}

// addHelpers adds the subagents of the latest report, and shares their summed usage out among them.
// sum is nil if they were cut off before it was logged.
func (t *task) addHelpers(sum *entry) {
	report, helpers := t.helpers, helpersIn(t.helpers)
	if t.helpers = nil; len(helpers) == 0 {
		if sum != nil && sum.bill.hasTokens() {
			call := transcript.Call{Time: sum.time(), Usage: t.usageOf(sum), Stated: format.Dollars(sum.bill.Cost), Grain: transcript.GrainTurn}
			t.AddCall(call, t.identify(sum), t.settingOf(sum))
		}
		return
	}
	for i, call := range t.callsOf(helpers, sum) {
		h, id := &helpers[i], fmt.Appendf(t.identify(report), "/%d", i+1)
		key := transcript.KeyOf(id)
		child := build.New(t.src, &transcript.Thread{Agent: t.Agent, ID: fmt.Sprintf("%016x", key.Lo), Subagent: true, Parent: t.ID, CWD: t.CWD})
		child.NoContext, call.Time = true, cmp.Or(sum, report).time()
		child.Touch(report.time())
		child.Touch(call.Time)
		child.Description = child.Excerpt(h.Prompt, format.SummaryLength)
		child.Prompt(key, report.time(), h.Prompt)
		child.Say(call.Time, child.AddCall(call, id, t.settingOf(cmp.Or(sum, report))), h.Result)
		child.Extend(call.Time, true)
		child.Conclude(h.Result)
		child.SetOutcome(h.outcome())
		t.children = append(t.children, child.Thread)
		t.Spawns = append(t.Spawns, transcript.Spawn{Thread: child.ID, Tool: transcript.None, Turn: t.TurnIndex(), Time: report.time(), Started: true})
	}
}

// callsOf returns each subagent's usage. The report has its input, output and cost, but only the sum
// has the cached tokens. Those are shared out by cost or, where that is not known, equally.
func (t *task) callsOf(helpers []helper, sum *entry) []transcript.Call {
	calls := make([]transcript.Call, len(helpers))
	var inputs, outputs, costs []float64
	for i, h := range helpers {
		own := transcript.Usage{Input: min(max(h.Input, 0), format.MaxTokens), Output: min(max(h.Output, 0), format.MaxTokens)}
		calls[i] = transcript.Call{Usage: own, Stated: format.Dollars(h.Cost), Grain: transcript.GrainTurn, Flags: transcript.Partial}
		inputs, outputs, costs = append(inputs, float64(own.Input)), append(outputs, float64(own.Output)), append(costs, float64(calls[i].Stated))
	}
	if sum == nil {
		return calls
	}
	whole := t.usageOf(sum)
	input, output := share(whole.Input, inputs), share(whole.Output, outputs)
	reads, writes, stated := share(whole.CacheRead, costs), share(whole.CacheWrite5m, costs), share(format.Dollars(sum.bill.Cost), costs)
	for i := range calls {
		usage := transcript.Usage{Input: input[i], Output: output[i], CacheRead: reads[i], CacheWrite5m: writes[i]}
		calls[i] = transcript.Call{Usage: usage, Stated: stated[i], Grain: transcript.GrainTurn}
	}
	return calls
}

// share splits a whole by weights, or equally if they are all 0, into parts that add up to it.
func share[N ~int64](whole N, weights []float64) []N {
	var all, soFar float64
	for _, weight := range weights {
		all += weight
	}
	parts, given := make([]N, len(weights)), N(0)
	for i, weight := range weights {
		soFar += weight
		reached := float64(i+1) / float64(len(weights))
		if all > 0 {
			reached = soFar / all
		}
		parts[i] = N(float64(whole)*reached+0.5) - given
		given += parts[i]
	}
	return parts
}
