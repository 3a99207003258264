package codex

import (
	"fmt"
	"slices"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

var parentID = uuidAt(-100)

func forkLine(version string) string {
	return metaLine(`,"forked_from_id":"` + parentID + `","cli_version":"` + version + `"`)
}

func recordedBy(thread, id string, input int) string {
	return lineOf("token_usage_record", fmt.Sprintf(`"response_id":"%s","thread_id":"%s","usage":{"input_tokens":%d}`, id, thread, input))
}

func TestForkTellsItsOwnTurnByItsRecord(t *testing.T) {
	for _, id := range []string{`,"turn_id":"rollout-3"`, `,"turn_id":"5f0c1a52-7c1e-4b0e-9d57-0d6f2a1c9e11"`, ``} {
		start := eventLine("task_started", id)
		thread := threadOf(t, forkLine("0.177.3"),
			start, said("user", "theirs"), typed("theirs"), called("a", "spawn_agent", "{}"), recordedBy(parentID, "r1", 4), returned("a", "out"),
			counted(4, 4), finished(""),
			start, said("user", "cut"), typed("cut"), eventLine("turn_aborted", ""),
			start, said("user", "mine"), typed("mine"), called("b", "shell", "{}"), recordedBy(threadID, "r2", 6), returned("b", "ok"),
			counted(6, 10), finished(""),
			started(1), typed("next"), recordedBy(threadID, "r3", 7), finished(""))
		expect(t, "calls", inputs(thread), "[6 7]")
		expect(t, "prompts", prompts(thread), "[mine next]")
		expect(t, "outcomes", outcomes(thread), "[completed completed]")
		expect(t, "spawns", len(thread.Spawns), "0")
		expect(t, "tools", each(thread.Tools, func(use transcript.ToolUse) string {
			return fmt.Sprint(use.Turn, use.Call, use.Flags&transcript.Inherited != 0)
		}), "[-1 -1 true 0 0 false]")
		expect(t, "arrivals", arrivals(thread), "[prompts:6@0 replies:13@0 tool_results:3@0 prompts:3@0 prompts:4@0 tool_results:2@1]")
	}
}

func TestForkWarnsOnlyOfCallsThatMayBeItsOwn(t *testing.T) {
	undated := eventLine("task_started", `,"turn_id":"rollout-3"`)
	theirs := []string{undated, typed("a"), counted(4, 4), finished("")}
	mine := []string{started(0), counted(6, 10)}
	pointing := metaLine(`,"forked_from_id":"x","history_base":{"thread_id":"x"}`)
	for name, c := range map[string]struct {
		head   string
		lines  []string
		calls  string
		doubts int
	}{
		"an invented id":                 {forkLine("0.140.0"), slices.Concat(theirs, mine), "[6]", 1},
		"no tasks at all":                {forkLine("0.98.0"), []string{typed("a"), counted(4, 4), counted(4, 4), typed("b"), counted(6, 10)}, "[]", 2},
		"a record that names no thread":  {forkLine("0.177.3"), []string{undated, recorded("r", 4), counted(4, 4)}, "[]", 1},
		"a later turn that is older":     {forkLine("0.140.0"), slices.Concat(theirs, []string{started(-5), counted(5, 9)}, mine), "[6]", 0},
		"a later record of the parent's": {forkLine("0.140.0"), slices.Concat(theirs, []string{undated, recordedBy(parentID, "r", 5), counted(5, 9)}), "[]", 0},
		"a client that writes records":   {forkLine("0.177.3"), slices.Concat(theirs, []string{undated, recordedBy(threadID, "r", 6)}), "[6]", 0},
		"a copy from before tasks":       {forkLine("0.140.0"), slices.Concat(theirs[1:3], mine), "[6]", 0},
		"an own record outside any task": {forkLine("0.177.3"), []string{recordedBy(threadID, "r", 6)}, "[6]", 0},
		"a fork that repeats nothing":    {pointing, []string{undated, said("assistant", "ok"), counted(6, 10)}, "[6]", 0},
	} {
		all := read(t, rolloutOf(append([]string{c.head}, c.lines...)...))
		expect(t, name+": calls", inputs(all.Threads[0]), c.calls)
		want := "[]"
		if c.doubts > 0 {
			want = fmt.Sprintf("[unclear_fork %d]", c.doubts)
		}
		expect(t, name+": warnings", each(all.Problems, func(p transcript.Problem) string { return fmt.Sprint(p.Kind, " ", p.Count) }), want)
	}
}
