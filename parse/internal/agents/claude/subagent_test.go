package claude

import (
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func spawns(t *transcript.Thread) []string {
	return each(t.Spawns, func(s transcript.Spawn) string {
		if !s.Started {
			return "unstarted " + s.State.String()
		}
		return s.Thread + " " + s.Type + " " + s.State.String()
	})
}

func TestSpawns(t *testing.T) {
	got := session().user("go").
		use("A", "t1", "Agent", `{"prompt":"p","subagent_type":"Explore"}`).
		result("t1", `"content":"ok"`, `"toolUseResult":{"status":"completed","agentId":"a1"}`).
		use("B", "t2", "Task", `{"prompt":"q"}`).
		result("t2", `"content":"ok"`, `"toolUseResult":{"status":"async_launched","agentId":"a2"}`).
		use("C", "t3", "Agent", `{"prompt":"more","resume":"a1"}`).result("t3", `"content":"ok"`).
		use("D", "t4", "Agent", `{"prompt":"more"}`).result("t4", `"content":"ok"`, `"toolUseResult":{"agentId":"a1"}`).
		use("E", "t5", "Agent", `{"prompt":"r"}`).result("t5", `"content":"no such type","is_error":true`).
		user("<task-notification>\n<task-id>a2</task-id>\n<status>killed</status>").thread(t)
	same(t, "spawns", spawns(got), []string{"a1 Explore finished", "a2 general-purpose stopped", "unstarted failed"})

	child := subagent().user("p").say("X", "first").user("more").
		reply("Y", "null", 1, textBlock("no answer")).reply("Y", `"tool_use"`, 9, toolBlock("u", "Bash", `{}`)).
		result("u", `"content":"ok"`).say("Z", "second").thread(t)
	same(t, "task", child.Task, got.Spawns[0].Task)
	same(t, "replies", each(child.Replies, child.Texts.Get), []string{"first", "second"})
	same(t, "tasks", prompts(child), []string{"p", "more"})
}

func TestForkedSubagentInheritsItsFirstCall(t *testing.T) {
	got := subagent().raw(`{"type":"fork-context-ref","agentId":"a","parentSessionId":"s"}`).
		use("A", "t", "Agent", `{"prompt":"p"}`).
		add(`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"ok"},%s]}`, textBlock("task")).
		say("B", "done").thread(t)
	same(t, "base", got.Base, transcript.Base{Thread: "s", Call: key("A")})
	same(t, "copied tool", got.Tools[0].Flags, transcript.Inherited|transcript.Answered)
	same(t, "spawns", len(got.Spawns), 0)
	same(t, "arrivals", arrivals(got), []string{"1 tool_results/t 2", "1 prompts/ 4"})
}

func TestWarmupTakesItsSessionFromItsCall(t *testing.T) {
	f := subagent()
	fields := f.fields
	f.fields = `"sessionId":"throw-away","isSidechain":true,"agentId":"a"`
	same(t, "no conversation without a call", f.user("Warmup").thread(t).Sidecar, true)
	f.fields = fields
	got := f.say("A", "ready").thread(t)
	same(t, "session and type", []string{got.Session, got.Type}, []string{"s", "warmup"})
	same(t, "sidecar", got.Sidecar, false)
}

func TestInterleavedInlineSubagents(t *testing.T) {
	f := session().user("go")
	f.fields += `,"isSidechain":true`
	got := f.after("null").user("one").after("null").user("two").after(`"r2"`).say("A", "1").after(`"r3"`).say("B", "2").read(t)
	same(t, "ids", each(got.Threads, func(t *transcript.Thread) string { return t.ID }), []string{"s", "r2", "r3"})
	same(t, "calls", []transcript.Key{got.Threads[1].Calls[0].Key, got.Threads[2].Calls[0].Key}, []transcript.Key{key("A"), key("B")})
}

func TestProgressMirrorsASubagent(t *testing.T) {
	got := session().user("go").use("A", "t", "Task", `{"prompt":"p"}`).
		add(`"data":{"message":{"type":"assistant","uuid":"x","message":{"id":"S","usage":{"output_tokens":4}}},` +
			`"type":"agent_progress","agentId":"a"},"type":"progress","parentToolUseID":"t"`).
		add(`"type":"progress","data":{"type":"bash_progress","message":"text"},"parentToolUseID":"t"`).read(t)
	parent, child := got.Threads[0], got.Threads[1]
	same(t, "calls", []int{len(parent.Calls), len(child.Calls)}, []int{1, 1})
	same(t, "child", []any{child.ID, child.Parent, child.Log, child.SpawnedBy}, []any{"a", "s", true, key("t")})
	same(t, "spawns", spawns(parent), []string{"a general-purpose running"})
}

func TestCompactionCallsBelongToTheCompactedConversation(t *testing.T) {
	f := session()
	f.fields += `,"isSidechain":true,"agentId":"model-calls"`
	const came = `"type":"model_call","source":"compact","came":{"stop_reason":"end_turn","usage":{"output_tokens":3},"requestId":`
	got := f.attach(`"type":"model_call","sent":{"model":"big"}`).user("sum up").
		after("null").attach(`"type":"model_call","sent":{"model":"small","from":{"runs":[{"agentId":"a"},{"agentId":"model-calls"}]}}`).
		after(`"r2"`).attach(came + `"q1"}`).after(`"r3"`).attach(came + `"q2"}`).read(t)
	same(t, "owners", each(got.Threads, func(t *transcript.Thread) []any { return []any{t.ID, t.Sidecar, t.Subagent, t.Settings[0].Model} }),
		[][]any{{"s", true, false, "big"}, {"a", true, true, "small"}})
	same(t, "instruction", got.Threads[0].Arrivals, []transcript.Arrival{{Bytes: 6, Flags: transcript.Transient}})

	f = session()
	f.fields += `,"isSidechain":true,"agentId":"acompact-1"`
	old := f.user("copied").say("A", "copy").user("sum up").say("B", "summary").thread(t)
	same(t, "owner", []any{old.ID, old.Sidecar, old.Subagent}, []any{"s", true, false})
	same(t, "purposes", each(old.Calls, func(c transcript.Call) string { return c.Purpose.String() }), []string{"main", "compaction"})
}

func TestSidecars(t *testing.T) {
	meta := readResuming(t, "p/s/subagents/agent-a1.meta.json",
		[]byte(`{"agentType":"fork","isFork":true,"description":"Check","toolUseId":"t","parentAgentId":"a0","finished":true}`)).Threads[0]
	same(t, "meta", []any{meta.ID, meta.Sidecar, meta.Type, meta.Forked, meta.Texts.Get(meta.Description), meta.SpawnedBy, meta.Parent, meta.State},
		[]any{"a1", true, "fork", true, "Check", key("t"), "a0", transcript.StateFinished})
	title := readResuming(t, "p/s/custom-title.json", []byte(`{"customTitle":"Mine"}`)).Threads[0]
	same(t, "title", []any{title.ID, title.Texts.Get(title.Title), title.Named}, []any{"s", "Mine", true})
}

func TestInterruptStopsASubagent(t *testing.T) {
	got := session().user("1").use("A", "t", "Task", `{"prompt":"look"}`).
		result("t", `"content":"[Request interrupted by user for tool use]","is_error":true`).thread(t)
	same(t, "state", got.Spawns[0].State, transcript.StateStopped)
}

func TestMessageFromTheParentIsAFurtherTask(t *testing.T) {
	got := subagent().user("look").say("A", "a").user("more", `"isMeta":true,"origin":{"kind":"coordinator"}`).say("B", "b").thread(t)
	same(t, "tasks", len(got.Turns), 2)
	same(t, "flags", got.Calls[1].Flags&transcript.Background, 0)
}

func TestResumingAndStoppingASubagent(t *testing.T) {
	const ok, refused, resume = `"content":"ok"`, `"content":"no","is_error":true`, `{"prompt":"more","resume":"a"}`
	for _, c := range []struct{ before, tool, input, result, want string }{
		{"async_launched", "TaskStop", `{"task_id":"a"}`, ok, "stopped"},
		{"async_launched", "TaskStop", `{"task_id":"a"}`, "", "running"},
		{"async_launched", "TaskStop", `{"task_id":"shell"}`, ok, "running"},
		{"completed", "TaskStop", `{"task_id":"a"}`, refused, "finished"},
		{"failed", "SendMessage", `{"to":"a"}`, ok, "running"},
		{"failed", "SendMessage", `{"to":"a"}`, refused, "failed"},
		{"killed", "Agent", resume, "", "running"},
		{"failed", "Agent", resume, ok, "finished"},
		{"completed", "Agent", resume, `"content":"[Request interrupted by user for tool use]","is_error":true`, "stopped"},
	} {
		f := session().user("go").use("A", "t", "Agent", `{"prompt":"p"}`).
			result("t", ok, `"toolUseResult":{"agentId":"a","status":"`+c.before+`"}`).use("B", "u", c.tool, c.input)
		if c.result != "" {
			f.result("u", c.result)
		}
		same(t, c.before+" "+c.tool+c.input+c.result, spawns(f.thread(t)), []string{"a general-purpose " + c.want})
	}
}

func TestOldSubagentOfOneReplyIsFinished(t *testing.T) {
	f := subagent()
	f.fields = `"sessionId":"s","version":"2.0.55","isSidechain":true,"agentId":"a"`
	same(t, "state", f.reply("A", "null", 1, textBlock("ready")).thread(t).State, transcript.StateFinished)
}
