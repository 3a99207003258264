package claude

import (
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse/transcript"
)

func TestWhatIsATurn(t *testing.T) {
	got := session().user("  plain\n").
		user("aside", `"isMeta":true`).
		user("summary", `"isCompactSummary":true`).
		user("tick", `"origin":{"kind":"schedule"}`).
		user("<command-name>/model</command-name>").
		user("<local-command-stdout>x</local-command-stdout>").
		user("<bash-input>ls</bash-input>").
		user("<task-notification>x</task-notification>").
		user("[Request interrupted by user]").
		user("<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>1.4 now</command-args>").
		add(`"type":"user","message":{"content":[%s,%s]}`, textBlock("<ide_selection>x</ide_selection>"), textBlock("explain")).
		add(`"type":"user","message":{"content":[{"type":"image"}]}`).
		attach(`"type":"queued_command","prompt":"and this","commandMode":"prompt"`).
		attach(`"type":"queued_command","prompt":"done","commandMode":"task-notification"`).
		user("<bash-is-a-shell>", `"origin":{"kind":"human"}`).thread(t)
	same(t, "prompts", prompts(got), []string{"plain", "/ship 1.4 now", "explain", "[image]", "and this", "<bash-is-a-shell>"})
}

func TestOutcomesAndReplies(t *testing.T) {
	got := session().
		user("1").reply("A", `"tool_use"`, 5, textBlock("looking")).say("B", "found").
		user("2").reply("C", "null", 1, textBlock("part")).user("[Request interrupted by user]").
		user("3").use("D", "t", "Bash", `{}`).result("t", `"is_error":true,"content":"The user doesn't want to proceed"`).
		user("[Request interrupted by user for tool use]").
		user("4").reply("E", "null", 1, textBlock("whole")).
		user("5").reply("F", "null", 1, textBlock("first")).reply("F", "null", 1, toolBlock("u", "Bash", `{}`)).thread(t)
	same(t, "outcomes", outcomes(got), "completed interrupted interrupted completed open")
	same(t, "replies", each(got.Turns, func(turn transcript.Turn) string { return got.Texts.Get(turn.Reply) }),
		[]string{"found", "part", "", "whole", ""})
	same(t, "cut-off call", got.Calls[2].Flags&^transcript.ReusableID, transcript.Unfinished|transcript.Interrupted)
	same(t, "call whose tool was stopped", got.Calls[3].Flags&^transcript.ReusableID, 0)
	same(t, "refused tool", got.Tools[0].Flags, transcript.Answered|transcript.Failed|transcript.Denied)
	same(t, "state", got.State, transcript.StateRunning)
}

func TestOldClientsFinishWithoutAStopReason(t *testing.T) {
	for version, want := range map[string]string{"1.0.24": "completed", "2.1.42": "completed", "2.1.100": "open", "3.0.0": "open"} {
		f := session()
		f.fields = `"sessionId":"s","version":"` + version + `"`
		same(t, version, outcomes(f.user("go").reply("A", "null", 1, textBlock("done")).thread(t)), want)
	}
}

func TestPausesAndBackgroundWork(t *testing.T) {
	got := session().user("go").
		use("A", "t", "Bash", `{}`).wait(50*time.Minute).result("t", `"content":"ok"`).say("B", "started").
		wait(10*time.Minute).user("<task-notification>x</task-notification>").say("C", "ended").
		wait(time.Minute).user("<command-name>/model</command-name>").
		user("next").say("D", "yes").thread(t)
	turn := got.Turns[0]
	same(t, "length", int64(turn.End-turn.Start), (60*time.Minute + 5*time.Second).Milliseconds())
	same(t, "paused", turn.Paused, (10*time.Minute + time.Second).Milliseconds())
	same(t, "background", each(got.Calls, func(c transcript.Call) bool { return c.Flags&transcript.Background != 0 }),
		[]bool{false, false, true, false})
}

func TestQueuedPromptsStartWhenTheWorkBeforeThemEnds(t *testing.T) {
	const queued = `"type":"queued_command","prompt":"also","commandMode":"prompt"`
	// The tool runs from second 2 to 603. The messages are typed at 104 and 105, and answered at 610.
	got := session().user("go").use("A", "t", "Bash", `{}`).wait(600*time.Second).result("t", `"content":"ok"`).
		wait(-500*time.Second).attach(queued).attach(queued).wait(504*time.Second).say("B", "done").thread(t)
	same(t, "seconds at work", each(got.Turns, func(turn transcript.Turn) int64 { return (int64(turn.End-turn.Start) - turn.Paused) / 1000 }),
		[]int64{603 - 1, 0, 610 - 603})
}

func TestGoingBackRevertsTurns(t *testing.T) {
	got := session().user("1").say("A", "a").user("2").say("B", "b").user("3").say("C", "c").
		after(`"r2"`).user("2 again").say("D", "d").thread(t)
	same(t, "outcomes", outcomes(got), "completed reverted reverted completed")
	same(t, "rewinds", got.Rewinds, []transcript.Rewind{{At: transcript.Mark{Calls: 3, Arrivals: 3}, To: transcript.Mark{Calls: 1, Arrivals: 1}}})

	// A prompt may pass over a record that the conversation did not keep.
	got = session().user("1").say("A", "a").add(`"type":"system","subtype":"away_summary"`).after(`"r2"`).user("2").thread(t)
	same(t, "rewinds", len(got.Rewinds), 0)

	got = session().user("1").say("A", "a").after("null").user("2").thread(t)
	same(t, "rewinds to the start", len(got.Rewinds), 1)
	got = session().user("1").after("null").say("A", "a").after("null").user("2").thread(t)
	same(t, "rewinds where nothing is linked", len(got.Rewinds), 0)
}

func TestGoingBackLooksPastLocalCommands(t *testing.T) {
	none := func(f *file) *file { return f }
	asides := map[string]func(*file) *file{
		"a command": func(f *file) *file {
			return f.user("Caveat: The messages below were generated", `"isMeta":true`).
				user("<command-name>/model</command-name>").user("<local-command-stdout>x</local-command-stdout>")
		},
		"a system record and a reminder": func(f *file) *file {
			return f.add(`"type":"system","subtype":"local_command","content":"x"`).attach(`"type":"date_change"`)
		},
		"a shell escape": func(f *file) *file { return f.user("<bash-input>ls</bash-input>") },
	}
	for name, aside := range asides {
		for _, sides := range [][2]func(*file) *file{{aside, none}, {none, aside}, {aside, aside}} {
			f := sides[0](session().user("1").say("A", "a")).user("2").say("B", "b")
			got := sides[1](f.after(`"r2"`)).user("2 again").say("C", "c").thread(t)
			same(t, name, outcomes(got), "completed reverted completed")
		}
		f := aside(session().user("1").say("A", "a"))
		afterAside := f.parent
		same(t, name+" that is kept", outcomes(f.user("2").say("B", "b").after(afterAside).user("3").thread(t)), "completed reverted open")
		same(t, name+" at the start", outcomes(aside(session()).user("1").say("A", "a").after("null").user("2").thread(t)), "reverted open")

		f = aside(aside(aside(session()).user("1").say("A", "a")).user("2")).user("3").say("B", "b")
		same(t, name+" with no going back", len(aside(f).user("4").thread(t).Rewinds), 0)
	}
}

func TestCompactionKeepsPreservedMessages(t *testing.T) {
	for preserved, want := range map[string]transcript.Mark{
		``:               {Calls: 2, Arrivals: 3},
		`"r4","r5"`:      {Calls: 1, Arrivals: 2},
		`"r3","r4","r5"`: {Calls: 1, Arrivals: 1},
	} {
		got := session().user("1").say("A", "a").user("2").use("B", "t", "Bash", `{}`).result("t", `"content":"ok"`).after("null").
			add(`"type":"system","subtype":"compact_boundary","compactMetadata":{"trigger":"auto","preservedMessages":{"uuids":[%s]}}`, preserved).
			user("so far", `"isCompactSummary":true`).thread(t)
		same(t, preserved, got.Compactions[0].Keep, want)
		same(t, "trigger", got.Compactions[0].Trigger, transcript.TriggerAuto)
		same(t, "summary", arrivals(got)[3], "2 summary/ 6")
	}
}

func TestMicrocompactionClearsResults(t *testing.T) {
	got := session().user("go").use("A", "t", "Read", `{}`).result("t", `"content":"ok"`).
		add(`"type":"system","subtype":"microcompact_boundary","microcompactMetadata":{"trigger":"auto","compactedToolIds":["t","inherited"]}`).thread(t)
	same(t, "clearings", got.Clearings, []transcript.Clearing{{At: transcript.Mark{Calls: 1, Arrivals: 2}, Tools: []transcript.Key{got.Tools[0].Key, key("inherited")}}})
	same(t, "compactions", len(got.Compactions), 0)
}

func TestInjectedContextIsLabelled(t *testing.T) {
	got := session().user("go").
		attach(`"type":"skill_listing","content":"- a: one\n- or so: more\n- p:b: two"`).
		attach(`"type":"deferred_tools_delta","addedNames":["Cron","mcp__db__get","mcp__db__put"]`).
		attach(`"type":"hook_success","hookEvent":"Stop","content":"","stdout":"unseen"`).
		attach(`"type":"hook_success","hookEvent":"Stop","content":"seen"`).
		attach(`"type":"hook_system_message","content":"unseen"`).
		attach(`"type":"nested_memory","path":"/x/AGENTS.md","content":{"content":"rule"}`).
		attach(`"type":"instructions","files":[{"path":"/x/CLAUDE.md","content":"aaa"},{"path":"C:\\MEMORY.md","content":"b"}]`,
			`"rendered":[{"content":"12345678"}]`).
		attach(`"type":"novel","text":"unseen, as it is not rendered"`).
		attach(`"type":"novel"`, `"rendered":[{"content":"123"}]`).
		use("A", "t", "Skill", `{"skill":"a"}`).result("t", `"content":"ok"`).user("steps", `"isMeta":true,"sourceToolUseID":"t"`).thread(t)
	same(t, "arrivals", arrivals(got), []string{
		"0 prompts/ 2", "0 skills/a 23", "0 skills/p:b 10", "0 tool_definitions/ 5", "0 tool_definitions/db 26", "0 injected/hook:Stop 4",
		"0 injected/AGENTS.md 4", "0 instructions/CLAUDE.md 6", "0 instructions/MEMORY.md 2", "0 injected/novel 3",
		"1 tool_results/t 2", "1 skills/a 5",
	})
}

func TestALaterFileIsInstructionsOnlyWhereTheFirstOnesAreLogged(t *testing.T) {
	const nested = `"type":"nested_memory","path":"/x/a/CLAUDE.md","content":{"content":"rule"}`
	same(t, "an early client", arrivals(session().user("go").attach(nested).thread(t)), []string{"0 prompts/ 2", "0 injected/CLAUDE.md 4"})
	late := session().user("go").attach(nested, `"rendered":[{"content":"A rule"}]`).thread(t)
	same(t, "a late client", arrivals(late), []string{"0 prompts/ 2", "0 instructions/CLAUDE.md 6"})
}

func TestWordingAroundTextIsSentToo(t *testing.T) {
	got := session().user("go").use("A", "t", "ToolSearch", `{}`).result("t", `"content":[{"type":"tool_reference","tool_name":"Cron"}]`).
		attach(`"type":"queued_command","prompt":"wait"`, `"rendered":[{"content":"They said: wait"}]`).thread(t)
	same(t, "arrivals", arrivals(got)[1:], []string{"1 tool_results/t 44", "1 prompts/ 4", "1 injected/queued_command 11"})
}

func TestShapesArriveOnceAndThenAsChanges(t *testing.T) {
	shape := func(tools string) string {
		return `{"type":"api-request-shape","sessionId":"s","shape":{"system":[{"text":"12345"}],"tools":[` + tools + `]}}`
	}
	const bash = `{"name":"Bash"}` // 12 bytes by weight
	got := session().user("go").attach(`"type":"prompt_snapshot","systemPrompt":["1234"]`).say("A", "a").
		attach(`"type":"prompt_snapshot","systemPrompt":["1234"],"tools":[`+bash+`]`).
		raw(shape(bash), shape(""), shape(bash+`,{"name":"Later","defer_loading":true}`)).
		user("on").raw(shape(bash+`,{"name":"mcp__db__x"}`)).say("B", "b").thread(t)
	same(t, "arrivals", arrivals(got),
		[]string{"0 tool_definitions/ 12", "0 system/ 4", "0 prompts/ 2", "1 prompts/ 2", "1 tool_definitions/db 18"})
	same(t, "change", got.Arrivals[4].Flags, transcript.Fixed|transcript.Changed)
	same(t, "the first turn's place", got.Turns[0].At, transcript.Mark{Arrivals: 2})
}

func TestSessionFacts(t *testing.T) {
	const pull = `{"type":"pr-link","sessionId":"s","prNumber":7,"prRepository":"o/r"}`
	title := func(kind, text string) string {
		return `{"type":"` + kind + `-title","sessionId":"s","` + kind + `Title":"` + text + `"}`
	}
	got := session().raw(title("ai", "made")).user("go", `"cwd":"/a","gitBranch":"fix","entrypoint":"sdk-py","forkedFrom":{"sessionId":"old"}`).
		raw(title("custom", "chosen"), title("ai", "later"), pull, pull).user("on", `"cwd":"/b"`).thread(t)
	same(t, "facts", []string{got.Texts.Get(got.Title), got.CWD, got.Origin, got.ForkedFrom}, []string{"chosen", "/a", "headless", "old"})
	same(t, "pull requests", got.PullRequests, []transcript.PullRequest{{Repository: "o/r", Number: 7, Branch: "fix"}})

	idle := session().raw(title("ai", "made")).user("<command-name>/clear</command-name>").thread(t)
	same(t, "a file in which nobody spoke is a sidecar", idle.Sidecar, true)
}

func TestSummaryTitlesOnlyItsOwnSession(t *testing.T) {
	summary := func(leaf string) string {
		return `{"type":"summary","summary":"about ` + leaf + `","leafUuid":"` + leaf + `"}`
	}
	got := session().user("go").say("A", "a").raw(summary("r2"), summary("elsewhere")).thread(t)
	same(t, "title", got.Texts.Get(got.Title), "about r2")
	same(t, "threads of summaries alone", len(session().raw(summary("r2")).read(t).Threads), 0)

	got = session().raw(summary("r3")).user("go").say("A", "a").thread(t)
	same(t, "title at the head", got.Texts.Get(got.Title), "about r3")
}

func TestTasksFollowTheToolsThatSucceeded(t *testing.T) {
	f := session().user(strings.Repeat("long ", 100)).
		use("A", "t1", "TodoWrite", `{"todos":[{"content":"one","status":"pending"}]}`).result("t1", `"content":"ok"`).
		use("B", "t2", "TaskCreate", `{"subject":"two"}`).result("t2", `"content":"Task #2 created"`).
		use("C", "t3", "TaskUpdate", `{"taskId":"2","status":"completed"}`).result("t3", `"content":"ok"`).
		use("D", "t4", "TaskUpdate", `{"taskId":"2","status":"deleted"}`).result("t4", `"content":"no","is_error":true`).
		use("E", "t5", "TaskUpdate", `{"taskId":"1","status":"deleted"}`).result("t5", `"content":"ok"`)
	got := readDetail(t, f).Threads[0]
	same(t, "tasks", got.Tasks, []transcript.Task{{ID: "2", Subject: "two", Status: "completed"}})
	same(t, "the whole prompt", len(got.Messages[0].Text), 500)
}

func TestTypedSkillIsThatOfItsTurnsCalls(t *testing.T) {
	const typed = "<command-message>review</command-message>\n<command-name>/review</command-name>"
	f := session().user("1").say("A", "a").
		user(typed).user("steps", `"isMeta":true`).use("B", "t", "Bash", `{}`).result("t", `"content":"ok"`).say("C", "c")
	f.raw(f.lines[1]).user("3").say("D", "d").user(typed)
	// A client that names the skill also knows where it ends.
	plain := f.fields
	f.fields += `,"attributionSkill":"kit:review"`
	f.say("E", "e").fields = plain
	got := f.say("F", "f").thread(t)
	same(t, "skills", each(got.Calls, func(c transcript.Call) string { return got.Settings[c.Setting].Skill }),
		[]string{"", "review", "review", "", "kit:review", ""})
}

func TestInterruptOfALocalCommandLeavesTheTurnAlone(t *testing.T) {
	const esc = "[Request interrupted by user]"
	for _, command := range []string{"<bash-input>sleep 100</bash-input>", "<command-name>/compact</command-name>"} {
		got := session().user("answered").say("A", "a").user(command).user(esc).
			user("no stop reason").reply("B", "null", 1, textBlock("b")).user(command).user(esc).
			user("at work").use("C", "t", "Bash", `{}`).user(command).user(esc).
			user("cut off").user(command).reply("D", "null", 1, textBlock("d")).user(esc).thread(t)
		same(t, command, outcomes(got), "completed completed interrupted interrupted")
	}
}
