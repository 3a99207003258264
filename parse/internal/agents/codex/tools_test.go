package codex

import (
	"fmt"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func bucketOf(thread *transcript.Thread, use transcript.ToolUse) string {
	bucket, label := Agent().Classify(thread.Kinds[use.Kind])
	return bucket.String() + "/" + label
}

func TestBucketsAndSummaries(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: web/App.TS\n+x\n"
	for line, want := range map[string]string{
		called("c", "exec_command", `{"workdir":"/","cmd":"cd x && go test"}`):                      "bash/go cd x && go test",
		called("c", "shell", `{"command":["bash","-lc","ls | head"]}`):                              "bash/ls ls | head",
		called("c", "shell", `{"command":`):                                                         "bash/ ",
		itemLine("local_shell_call", `,"call_id":"c","action":{"command":["git","log"]}`):           "bash/git git log",
		called("c", "write_stdin", `{"chars":""}`):                                                  `wait/write_stdin {"chars":""}`,
		called("c", "view_image", `{"path":"a.png"}`):                                               "read/.png a.png",
		called("c", "apply_patch", `{"input":`+quote(patch)+`}`):                                    "edit/.ts web/App.TS",
		itemLine("custom_tool_call", `,"call_id":"c","name":"apply_patch","input":`+quote(patch)):   "edit/.ts web/App.TS",
		called("c", "mcp__db__get", `{}`):                                                           "mcp/db {}",
		called("c", "db__get", `{}`):                                                                "mcp/db {}",
		itemLine("function_call", `,"call_id":"c","name":"shell","namespace":"mcp__db"`):            "mcp/db ",
		called("c", "spawn_agent", `{"agent_type":"explorer","message":"Look."}`):                   "agent/explorer Look.",
		called("c", "request_user_input", `{}`):                                                     "other/request_user_input {}",
		itemLine("tool_search_call", `,"call_id":"c","arguments":{"query":"db"}`):                   "search/tool_search db",
		itemLine("web_search_call", `,"action":{"type":"search","query":"rounding"}`):               "web/web_search rounding",
		scripted("c", `tools.update_plan({}); tools.exec_command({"cmd":"make \"a\"", shell:'x'})`): `bash/make make "a"`,
		scripted("c", "const jobs = [{cmd: `rg x`}]; jobs.map(job => tools.exec_command(job))"):     "bash/rg rg x",
		scripted("c", `const p = `+quote(patch)+`; tools.write_stdin({}); tools.apply_patch(p)`):    "edit/.ts web/App.TS",
		scripted("c", `tools.mcp__db__get({})`):                                                     "mcp/db tools.mcp__db__get({})",
		scripted("c", `tools.web__run({})`):                                                         "web/web__run tools.web__run({})",
		scripted("c", `tools.update_plan({})`):                                                      "task/update_plan tools.update_plan({})",
		scripted("c", `itertools.chain(6 * 7)`):                                                     "other/exec itertools.chain(6 * 7)",
	} {
		thread := threadOf(t, metaLine(""), line)
		expect(t, line, bucketOf(thread, thread.Tools[0])+" "+thread.Texts.Get(thread.Tools[0].Summary), want)
	}
}

func TestScriptTakesItsProgramFromTheCommandThatRan(t *testing.T) {
	ran := func(command string) string {
		return completedItem("CommandExecution", `,"id":"exec-1","status":"failed","command":["/bin/bash","-lc","`+command+`"]`)
	}
	thread := threadOf(t, metaLine(""), scripted("a", "text(1)"), scripted("b", "all.map(cmd => tools.exec_command({cmd}))"),
		returned("a", "Script completed"), ran("cat x"), ran("git status"), returned("b", "Script completed"))
	expect(t, "buckets", each(thread.Tools, func(use transcript.ToolUse) string { return bucketOf(thread, use) }), "[other/exec bash/cat]")
	expect(t, "failed", failedTools(thread), "[b]")
}

func failedTools(thread *transcript.Thread) (ids []string) {
	for _, use := range thread.Tools {
		if use.Flags&transcript.Failed != 0 {
			ids = append(ids, thread.IDs.Get(use.ID))
		}
	}
	return ids
}

func TestScriptFailsWithACallThatItMade(t *testing.T) {
	script := func(id, command string) string { return scripted(id, `tools.exec_command({cmd: "`+command+`"})`) }
	done := func(id string) string { return returned(id, "Script completed") }
	ended := func(kind, status, command, more string) string {
		return eventLine("item_completed", more+`,"item":{"type":"`+kind+`","id":"exec-1","status":"`+status+`","command":["`+command+`"]}`)
	}
	failed := func(command, more string) string { return ended("CommandExecution", "failed", command, more) }
	// The first script is invoked at second 3.
	since := func(second int) string { return fmt.Sprint(`,"started_at_ms":`, int64(secondsIn(second))+500) }
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a command":              {[]string{script("a", "ls"), done("a"), script("b", "ls"), failed("ls", ""), done("b")}, "[b]"},
		"an MCP call":            {[]string{script("a", "ls"), ended("McpToolCall", "failed", "", ""), done("a")}, "[a]"},
		"a refused patch":        {[]string{script("a", "ls"), ended("FileChange", "declined", "", ""), done("a")}, "[a]"},
		"during a wait":          {[]string{script("a", "ls"), done("a"), called("w", "wait", "{}"), failed("ls", ""), done("w")}, "[a]"},
		"late, by its time":      {[]string{script("a", "ls"), done("a"), script("b", "ls"), failed("ls", since(3)), done("b")}, "[a]"},
		"late, by its program":   {[]string{script("a", "make"), done("a"), script("b", "ls"), failed("make", ""), done("b")}, "[a]"},
		"the first of two":       {[]string{script("a", "ls"), script("b", "ls"), failed("ls", since(4)), done("a"), done("b")}, "[a]"},
		"the second of two":      {[]string{script("a", "ls"), script("b", "ls"), done("a"), failed("ls", since(5)), done("b")}, "[b]"},
		"after a further prompt": {[]string{script("a", "ls"), done("a"), typed("and"), failed("ls", since(3))}, "[a]"},
		"a script's second command": {[]string{
			script("a", "make"), ended("CommandExecution", "completed", "make", ""), done("a"), script("b", "ls"), failed("make", ""), done("b"),
		}, "[b]"},
		"killed at the end": {[]string{script("a", "ls"), done("a"), finished(""), failed("ls", since(3))}, "[]"},
		"an earlier task's": {[]string{
			script("a", "ls"), done("a"), finished(""), started(2), script("b", "ls"), failed("ls", `,"turn_id":"`+uuidAt(1)+`"`), done("b"),
		}, "[]"},
	} {
		expect(t, name, failedTools(threadOf(t, append([]string{metaLine(""), started(1), typed("go")}, c.lines...)...)), c.want)
	}
}

func TestFailuresAndRefusals(t *testing.T) {
	const ok, failed, denied = transcript.Answered, transcript.Answered | transcript.Failed, transcript.Answered | transcript.Failed | transcript.Denied
	for output, want := range map[string]transcript.ToolFlags{
		"Chunk ID: 1\nProcess exited with code 2\nOutput:\n":                           failed,
		"Chunk ID: 1\nProcess exited with code -1\nOutput:\n":                          failed,
		"Chunk ID: 1\nProcess exited with code 0\nOutput:\nProcess exited with code 2": ok,
		"Exit code: 1\nWall time: 0 seconds\nOutput:\n":                                failed,
		`{"output":"\"exit_code\":1","metadata":{"exit_code":0}}`:                      ok,
		`{"output":"","metadata":{"exit_code":127}}`:                                   failed,
		"apply_patch verification failed: no such line":                                failed,
		"Script failed\nWall time 0.0 seconds":                                         failed,
		"Total: 1\nProcess exited with code 1\nOutput:\n":                              failed,
		"exec command rejected by user":                                                denied,
		`exec_command failed: Rejected("rejected by user")`:                            denied,
		"Wall time: 1.5 seconds\naborted by user":                                      ok,
	} {
		expect(t, output, threadOf(t, metaLine(""), called("c", "shell", "{}"), returned("c", output)).Tools[0].Flags, fmt.Sprint(want))
	}
	for event, want := range map[string]transcript.ToolFlags{
		completedItem("McpToolCall", `,"id":"c","status":"failed"`):                            failed,
		completedItem("FileChange", `,"id":"c","status":"declined"`):                           denied,
		eventLine("mcp_tool_call_end", `,"call_id":"c","result":{"Ok":{"isError":true}}`):      failed,
		eventLine("mcp_tool_call_end", `,"call_id":"c","result":{"Ok":{"isError":false}}`):     ok,
		eventLine("mcp_tool_call_end", `,"call_id":"c","result":{"Err":"gone"}`):               failed,
		eventLine("patch_apply_end", `,"call_id":"c","success":false`):                         failed,
		eventLine("exec_command_end", `,"call_id":"c","exit_code":1,"status":"completed"`):     failed,
		eventLine("exec_command_end", `,"call_id":"other","exit_code":1,"status":"completed"`): ok,
	} {
		expect(t, event, threadOf(t, metaLine(""), called("c", "shell", "{}"), event, returned("c", "")).Tools[0].Flags, fmt.Sprint(want))
	}
}

func TestResultFindsItsToolFarBack(t *testing.T) {
	lines := []string{metaLine("")}
	for i := range 64 {
		lines = append(lines, called(fmt.Sprint("c", i), "shell", "{}"))
	}
	use := threadOf(t, append(lines, returned("c0", "größe\nb\\n"))...).Tools[0]
	expect(t, "bytes and lines", []int32{use.Bytes, use.Lines}, "[11 2]")
}

func TestOnlySearchesAreBilled(t *testing.T) {
	web := func(action string) string { return itemLine("web_search_call", `,"action":{"type":"`+action+`"}`) }
	thread := threadOf(t, metaLine(""), web("search"), web("search"), web("open_page"), counted(1, 1))
	if thread.Calls[0].Searches != 2 || thread.Tools[0].Key == thread.Tools[1].Key {
		t.Errorf("the call is %+v and its tools %+v", thread.Calls[0], thread.Tools)
	}
}

func TestPlanIsAsItLastStood(t *testing.T) {
	first := called("a", "update_plan", `{"plan":[{"step":"Read","status":"in_progress"}]}`)
	second := scripted("b", `tools.update_plan({plan: [{step: "Read", status: "completed"}, {status: 'pending', step: 'Fix'}]})`)
	expect(t, "tasks", threadOf(t, metaLine(""), first).Tasks, "[{1 Read in_progress}]")
	expect(t, "tasks", threadOf(t, metaLine(""), first, second).Tasks, "[{1 Read completed} {2 Fix pending}]")
}
