package claude

import (
	"fmt"
	"testing"
	"time"

	"github.com/convo/convo/parse/transcript"
)

func (f *file) command(name, args string) *file {
	return f.user("<command-name>" + name + "</command-name><command-args>" + args + "</command-args>").
		user("<local-command-stdout>ok</local-command-stdout>")
}

func TestWhatStartsATurn(t *testing.T) {
	const meta, teammate = `"isMeta":true`, `<teammate-message teammate_id="t">done</teammate-message>`
	for name, c := range map[string]struct {
		then func(*file) *file
		want []string
	}{
		"a command that starts work": {func(f *file) *file { return f.command("/model", "").command("/goal", "tidy").user("Work.", meta) }, []string{"/goal tidy"}},
		"a local command":            {func(f *file) *file { return f.command("/cost", "").user("next") }, []string{"next"}},
		"a notification after one":   {func(f *file) *file { return f.command("/cost", "").user("<task-notification>") }, nil},
		"a schedule after one":       {func(f *file) *file { return f.command("/cost", "").wait(time.Hour).user("Wake.", meta) }, nil},
		"a command during the work": {func(f *file) *file {
			return f.use("b", "t", "Read", "{}").result("t", `"content":""`).command("/cost", "")
		}, nil},
		"a teammate":           {func(f *file) *file { return f.user(teammate) }, nil},
		"a mention of the tag": {func(f *file) *file { return f.user("<teammate-message> is what?") }, []string{"<teammate-message> is what?"}},
		"editor context": {func(f *file) *file {
			return f.user("<ide_selection>x</ide_selection>").user("<ide_opened_file>a</ide_opened_file>\n<system-reminder>b</system-reminder> Why?")
		}, []string{"Why?"}},
	} {
		got := c.then(session().user("first").say("a", "ok")).say("z", "ok").thread(t)
		same(t, name, prompts(got), append([]string{"first"}, c.want...))
		same(t, name+": the last call's turn", int(got.Calls[len(got.Calls)-1].Turn), len(c.want))
	}
}

func TestKilledTurnEndsWithTheNextPrompt(t *testing.T) {
	got := session().user("one").use("a", "t", "Bash", "{}").wait(time.Hour).user("two").say("b", "ok").thread(t)
	same(t, "outcomes", outcomes(got), "interrupted completed")
}

func TestRewindToTheStartBeforeALocalCommand(t *testing.T) {
	for command, want := range map[string]string{"/model": "reverted completed", "/clear": "completed completed"} {
		got := session().user("one").say("a", "ok").after("null").command(command, "").user("two").say("b", "ok").thread(t)
		same(t, command, outcomes(got), want)
	}
}

func TestNonZeroExitIsAFailure(t *testing.T) {
	got := session().user("go").
		use("a", "t", "Bash", "{}").result("t", `"content":""`, `"toolUseResult":{"returnCodeInterpretation":"No matches found"}`).
		use("b", "u", "Bash", "{}").result("u", `"content":"Exit code 2"`).
		use("c", "v", "Read", "{}").result("v", `"content":"Exit code 2"`).thread(t)
	same(t, "failed", each(got.Tools, func(u transcript.ToolUse) bool { return u.Flags&transcript.Failed != 0 }), []bool{true, true, false})
}

func TestToolUseHasTheSizeOfItsArguments(t *testing.T) {
	got := session().user("go").use("a", "t", "Read", `{"file_path":"/a"}`).thread(t)
	// Each field is counted with a comma after it.
	same(t, "bytes", int(got.Tools[0].ArgumentBytes), len(`{"file_path":"/a",}`))
}

func TestCoworkIsNamedAfterTheChosenFolder(t *testing.T) {
	for folders, want := range map[string]string{`"/home/dev/thesis"`: "thesis", ``: "Cowork"} {
		got := session().raw(`{"cliSessionId":"s","userSelectedFolders":[` + folders + `]}`).thread(t)
		same(t, "project", got.ID+" "+got.Project(), "s "+want)
	}
	f := session()
	f.fields += `,"cwd":"/home/dev/.config/Claude/local-agent-mode-sessions/a/b/local_c/outputs"`
	same(t, "the transcript's own project", f.user("go").say("a", "ok").thread(t).Project(), "")
}

func TestBranchOfAPullRequest(t *testing.T) {
	f := session().user("go")
	run := func(branch, command string, linked int) {
		f.fields = fmt.Sprintf(`"sessionId":"s","gitBranch":%q`, branch)
		f.use(command, command, "Bash", fmt.Sprintf(`{"command":%q}`, command)).result(command, `"content":""`)
		f.raw(fmt.Sprintf(`{"type":"pr-link","sessionId":"s","prNumber":%d}`, linked))
	}
	run("main", "git switch -c a && gh pr create", 1)
	run("a", "gh pr view 2", 2)
	run("a", "gh pr checkout 2", 2)
	run("b", "ls", 2)
	run("c", "./release.sh", 3)
	f.use("d", "d", "Bash", "{}").result("d", `"content":""`, `"toolUseResult":{"gitOperation":{"pr":{"number":3,"action":"created"}}}`).say("e", "ok")
	same(t, "links", f.thread(t).PullRequests, []transcript.PullRequest{
		{Number: 1, Branch: "main"}, {Number: 1, Branch: "a", Head: true}, {Number: 2, Branch: "a"}, {Number: 2, Branch: "b", Head: true},
		{Number: 3, Branch: "c", Head: true},
	})
}

func TestInjectedRecordsAreShownAsText(t *testing.T) {
	f := session().attach(`"type":"deferred_tools_delta","addedNames":["A","B"],"removedNames":[]`).
		attach(`"type":"skill_listing","content":"- a: one\n- b: two"`).command("/goal", "tidy").say("a", "ok")
	same(t, "messages", each(readDetail(t, f).Threads[0].Messages, func(m transcript.Message) string { return fmt.Sprint(m.Turn, " ", m.Kind, " ", m.Text) }),
		[]string{"-1 injected addedNames: A, B", "-1 injected - a: one\n- b: two", "0 prompt /goal tidy", "0 injected ok", "0 text ok"})
}
