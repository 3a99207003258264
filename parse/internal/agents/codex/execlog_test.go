package codex

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

const loggedCommand = `{"type":"item.completed","item":{"id":"item_0","type":"command_execution","command":"/bin/bash -lc 'ls x'","status":"failed"}}` + "\n"

var runStart = `{"type":"thread.started","thread_id":"` + threadID + `"}` + "\n" + `{"type":"turn.started"}` + "\n"

func run(input int) string {
	return runStart + loggedCommand + fmt.Sprintf(`{"type":"turn.completed","usage":{"input_tokens":%d,"cached_input_tokens":0}}`+"\n", input)
}

func logOf(t *testing.T, runs ...string) *transcript.Thread {
	t.Helper()
	return read(t, []byte(strings.Join(runs, ""))).Threads[0]
}

func totals(thread *transcript.Thread) []int64 {
	return each(thread.Totals, func(total transcript.Total) int64 { return total.Models[0].Usage.Input })
}

func TestLogKeepsTheRunningTotal(t *testing.T) {
	expect(t, "a resume", totals(logOf(t, run(10), run(25))), "[10 25]")
	expect(t, "a total that restarts", totals(logOf(t, run(10), run(4), run(3))), "[10 14 17]")
	expect(t, "a log saved twice", totals(logOf(t, run(10), run(25), run(10), run(25))), "[10 25]")
	if log := logOf(t, run(10)); !log.Log || log.Start != secondsIn(0) || log.Incomplete != "" || bucketOf(log, log.Tools[0]) != "bash/ls" {
		t.Errorf("the log is %+v", log)
	}
}

func TestLogKeysTellRunsApartWhereverTheyWereSaved(t *testing.T) {
	both, first, second := logOf(t, run(10), run(25)), logOf(t, run(10)), logOf(t, run(25))
	if both.Turns[1].Key != second.Turns[0].Key || both.Tools[1].Key != second.Tools[0].Key {
		t.Error("one run has other keys in another log")
	}
	if first.Turns[0].Key == second.Turns[0].Key || first.Tools[0].Key == second.Tools[0].Key {
		t.Error("a run and its resume share a key")
	}
}

func TestEachFailedRunIsATurn(t *testing.T) {
	failed := runStart + `{"type":"error","message":"429"}` + "\n" + `{"type":"turn.failed","error":{"message":"status 429"}}` + "\n"
	log := logOf(t, failed, failed)
	expect(t, "outcomes", outcomes(log), "[failed failed]")
	if log.Turns[0].Key == log.Turns[1].Key || len(log.Errors) != 2 || log.Errors[0].Kind != transcript.ErrorRateLimit {
		t.Errorf("the turns are %v and the errors %v", log.Turns, log.Errors)
	}
}

func TestLogIsALowerBound(t *testing.T) {
	cut := read(t, []byte(run(10)+runStart+loggedCommand))
	if !strings.Contains(cut.Threads[0].Incomplete, "ends before") || len(cut.Problems) != 1 || cut.Problems[0].Kind != "no_result" {
		t.Errorf("a log without its end gives %q and %v", cut.Threads[0].Incomplete, cut.Problems)
	}
	spawned := strings.Replace(run(10), `"command_execution"`, `"collab_tool_call","tool":"spawn_agent"`, 1)
	expect(t, "a log with a spawn", logOf(t, spawned).Incomplete, "a Codex exec log leaves out what its subagents used")
}
