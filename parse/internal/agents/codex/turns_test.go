package codex

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestOutcomes(t *testing.T) {
	thread := threadOf(t, metaLine(""),
		started(1), typed("a"), typed("while it runs"), finished("done"),
		started(2), typed("b"), eventLine("turn_aborted", ""),
		started(3), typed("c"), eventLine("task_complete", `,"error":{"codex_error_info":"usage_limit_exceeded"}`),
		started(4), typed("killed"),
		started(5), typed("d"))
	expect(t, "outcomes", outcomes(thread), "[completed completed interrupted failed interrupted open]")
	expect(t, "state", thread.State, "running")
	expect(t, "reply", thread.Texts.Get(thread.Turns[1].Reply), "done")
	expect(t, "positions", each(thread.Turns, func(turn transcript.Turn) int64 { return turn.Position }), "[1 3 5 8 11 13]")
	if first, second := thread.Turns[0].Key, thread.Turns[1].Key; first != transcript.KeyOf([]byte(uuidAt(1))) || first == second {
		t.Errorf("the prompts of one task have the keys %x and %x", first, second)
	}
}

func TestTurnsWithoutIDsKeepTheirKeysThroughAMigration(t *testing.T) {
	invented := func(id string) string { return eventLine("task_started", `,"turn_id":"rollout-`+id+`"`) }
	item := completedItem("UserMessage", `,"content":[{"type":"text","text":"again"}]`)
	old := threadOf(t, metaLine(""), typed("again"), typed("again")).Turns
	migrated := threadOf(t, metaLine(""), invented("1"), item, invented("3"), item).Turns
	if old[0].Key != migrated[0].Key || old[1].Key != migrated[1].Key || old[0].Key == old[1].Key {
		t.Errorf("the turns are %v, and once migrated %v", old, migrated)
	}
}

func TestCommandsAreNoTurnsAndDoNotLengthenOne(t *testing.T) {
	thread := threadOf(t, metaLine(""), started(1), typed("a"), finished("done"),
		started(2), said("user", "<user_shell_command>ls"), finished(""),
		eventLine("entered_review_mode", `,"user_facing_hint":"changes"`), started(3), typed("review"), typed("review"),
		eventLine("exited_review_mode", ""), said("assistant", "Nothing to fix."), finished(""))
	turn, spawn := thread.Turns[0], thread.Spawns[0]
	expect(t, "prompts", prompts(thread), "[a]")
	expect(t, "reply", thread.Texts.Get(turn.Reply), "done")
	expect(t, "duration", turn.End-turn.Start, "1000")
	if spawn.Type != "review" || spawn.Tool != transcript.None || spawn.Started || spawn.Time != secondsIn(7) {
		t.Errorf("the review is %+v", spawn)
	}
}

func TestPromptsCountAgainAfterAReviewThatWasKilled(t *testing.T) {
	thread := threadOf(t, metaLine(""), eventLine("entered_review_mode", ""), started(1), typed("review"), started(2), typed("next"))
	expect(t, "prompts", prompts(thread), "[next]")
}

func TestWorkWithoutAPromptIsBackground(t *testing.T) {
	thread := threadOf(t, metaLine(""), started(1), typed("a"), counted(1, 1), finished("wait"),
		started(2), said("user", "<subagent_notification>"), said("assistant", "news"), counted(2, 3), finished("news"))
	expect(t, "background", each(thread.Calls, func(c transcript.Call) bool { return c.Flags&transcript.Background != 0 }), "[false true]")
	expect(t, "reply", thread.Texts.Get(thread.Turns[0].Reply), "news")
}

func TestRollbackUndoesTheTurnsThatStand(t *testing.T) {
	undo := func(turns string) string { return eventLine("thread_rolled_back", `,"num_turns":`+turns) }
	thread := threadOf(t, metaLine(`,"forked_from_id":"x"`),
		started(-2), said("user", "kept"), typed("kept"), said("user", "gone"), typed("gone"), undo("1"),
		started(1), said("user", "a"), typed("a"), counted(1, 1), finished(""),
		started(2), said("user", "b"), typed("b"), counted(2, 3), finished(""), undo("1"), undo("1"), undo("9"))
	expect(t, "outcomes", outcomes(thread), "[reverted reverted]")
	expect(t, "arrivals", arrivals(thread), "[prompts:4@0 prompts:1@0 prompts:1@1]")
	expect(t, "rewinds", thread.Rewinds, "[{{2 3} {1 2}} {{2 3} {0 1}} {{2 3} {0 0}}]")
}

func TestCompactionsHaveTheirTriggerPlaceTurnAndCall(t *testing.T) {
	remote := lineOf("compacted", `"message":"","replacement_history":[{"type":"compaction","encrypted_content":"xx"}]`)
	local := lineOf("compacted", `"message":"In short: summary"`)
	thread := threadOf(t, metaLine(""),
		started(1), typed("a"), said("assistant", "hi"), counted(1, 1), remote, finished("hi"),
		started(2), said("assistant", "summary"), counted(2, 3), local, finished(""),
		started(3), recorded("r", 3), remote, typed("b"), said("assistant", "ok"), recorded("s", 4), finished("ok"))
	expect(t, "triggers", each(thread.Compactions, func(c transcript.Compaction) transcript.Trigger { return c.Trigger }), "[auto manual auto]")
	expect(t, "remote", each(thread.Compactions, func(c transcript.Compaction) bool { return c.Place == transcript.PlaceRemote }), "[true false true]")
	expect(t, "purposes", each(thread.Calls, func(c transcript.Call) transcript.Purpose { return c.Purpose }), "[main compaction compaction main]")
	expect(t, "turns", each(thread.Calls, func(c transcript.Call) int32 { return c.Turn }), "[0 0 1 1]")
	expect(t, "flags", each(thread.Calls, func(c transcript.Call) transcript.CallFlags { return c.Flags & transcript.Background }), "[0 0 0 0]")
	expect(t, "reply", thread.Texts.Get(thread.Turns[0].Reply), "hi")

	old := threadOf(t, metaLine(""), typed("a"), called("c", "shell", "{}"), returned("c", ""), local, said("assistant", "done"), local)
	expect(t, "triggers without tasks", each(old.Compactions, func(c transcript.Compaction) transcript.Trigger { return c.Trigger }), "[auto manual]")
}

func TestErrorKinds(t *testing.T) {
	for failure, want := range map[string]string{
		`"codex_error_info":"usage_limit_exceeded"`:                                         "rate_limit",
		`"codex_error_info":"unauthorized"`:                                                 "auth",
		`"codex_error_info":"server_overloaded"`:                                            "overloaded",
		`"codex_error_info":"context_window_exceeded"`:                                      "unknown",
		`"codex_error_info":{"http_connection_failed":{"http_status_code":null}}`:           "network",
		`"codex_error_info":{"response_too_many_failed_attempts":{"http_status_code":429}}`: "rate_limit",
		`"message":"The model requires a newer version of Codex."`:                          "cli_outdated",
		`"message":"unexpected status 401 Unauthorized"`:                                    "auth",
	} {
		thread := threadOf(t, metaLine(""), started(1), typed("a"), eventLine("error", ","+failure), eventLine("task_complete", `,"error":{`+failure+`}`))
		expect(t, failure, each(thread.Errors, func(e transcript.APIError) transcript.ErrorKind { return e.Kind }), "["+want+"]")
	}
}

func TestSubagentAndItsParentNameEachOther(t *testing.T) {
	parent := threadOf(t, metaLine(""), started(1), typed("a"),
		called("c1", "spawn_agent", `{"agent_type":"explorer","message":"Look."}`), returned("c1", `{"agent_id":"one"}`),
		called("c2", "spawn_agent", `{"task_name":"two","message":"gAAAAAsealed"}`), returned("c2", `{"task_name":"/root/two"}`),
		called("c3", "spawn_agent", `{"message":"More."}`), returned("c3", "agent thread limit reached"),
		called("c4", "wait_agent", `{}`), returned("c4", `{"status":{"one":{"errored":"no"}}}`),
		scripted("c5", `await tools.collaboration__spawn_agent({agent_type: "worker"})`),
		eventLine("sub_agent_activity", `,"event_id":"exec-1","kind":"started","agent_thread_id":"three"`),
		completedItem("SubAgentActivity", `,"kind":"completed","agent_thread_id":"three"`))
	expect(t, "spawns", each(parent.Spawns[:3], func(s transcript.Spawn) string {
		return strings.Join([]string{s.Thread, s.Type, parent.Texts.Get(s.Description), s.State.String()}, "|")
	}), "[one|explorer|Look.|failed ||two| ||More.|]")
	expect(t, "started", each(parent.Spawns, func(s transcript.Spawn) bool { return s.Started }), "[true true false true]")
	if s := parent.Spawns[3]; s.Thread != "three" || s.Tool != 4 || s.Type != "worker" || s.State != transcript.StateFinished {
		t.Errorf("the script's spawn is %+v", s)
	}

	child := threadOf(t,
		lineOf("session_meta", `"id":"two","source":{"subagent":{"thread_spawn":{"parent_thread_id":"`+threadID+`","agent_path":"/root/two","agent_role":"worker"}}}`),
		eventLine("task_started", `,"turn_id":"`+uuidAt(2)+`","root_turn_id":"`+uuidAt(1)+`"`),
		itemLine("agent_message", `,"content":[{"text":"Message Type: NEW_TASK"},{"encrypted_content":"Count."}]`), finished("Five."))
	if child.Task != parent.Spawns[1].Task || child.Parent != parent.ID || child.Turns[0].Root != parent.Turns[0].Key {
		t.Errorf("the subagent is not tied to its parent: %+v", child)
	}
	expect(t, "the subagent", []string{child.Type, child.Texts.Get(child.Description), child.State.String()}, "[worker Count. finished]")
}

func TestTheEditorsContextIsNotThePrompt(t *testing.T) {
	const context = "# Context from my IDE setup:\n\n## Active file: cart.py\n\n## My request for Codex:\n"
	thread := threadOf(t, metaLine(""), started(1), said("user", context+"Explain."), typed(context+"Explain."),
		finished(""), started(2), said("user", "# Plan"), typed("# Plan"))
	expect(t, "prompts", prompts(thread), "[Explain. # Plan]")
	sizes := each(thread.Arrivals, func(a transcript.Arrival) string { return fmt.Sprint(a.Part, " ", a.Bytes) })
	expect(t, "arrivals", sizes, fmt.Sprintf("[injected %d prompts 8 prompts 6]", len(context)))
}

func TestASubagentsNotificationIsShownInWords(t *testing.T) {
	notice := "<subagent_notification>\n" + `{"agent_path":"kid","status":{"completed":"Ten."}}` + "\n</subagent_notification>"
	thread := threadOf(t, metaLine(""), started(1), said("user", notice))
	expect(t, "text", thread.Messages[0].Text, "Subagent kid completed\nTen.")
}
