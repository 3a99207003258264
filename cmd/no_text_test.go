package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

// A marker is a word that names the kind of text in which it was planted.
var marker = regexp.MustCompile(`MARK[a-z]+`)

// writeMarked returns a home folder, and a folder in it that holds a session with a marker in every
// kind of text. The session has a subagent, a warning and several findings.
func writeMarked(t *testing.T) (home, folder string) {
	t.Helper()
	home = filepath.Join(t.TempDir(), "MARKhome")
	folder = filepath.Join(home, "MARKfolder")
	files, name, records, prompt := map[string]string{}, "MARKsource.jsonl", 0, 1000
	cwd := filepath.ToSlash(home) + "/MARKcwd/shop"
	add := func(fields string, values ...any) {
		records++
		files[name] += fmt.Sprintf(`{"sessionId":"s1","uuid":"u%d","parentUuid":"u%d","timestamp":"2026-12-01T10:%02d:00Z","cwd":%q,"version":"2.1.71",%s}`+"\n",
			records, records-1, records, cwd, fmt.Sprintf(fields, values...))
	}
	call := func(extra, model, content string) {
		add(extra+`"type":"assistant","message":{"id":"msg_%d","role":"assistant","model":%q,"content":[%s],"stop_reason":"end_turn","usage":{"input_tokens":%d,"output_tokens":50}}`,
			records, model, content, prompt)
	}
	const opus = "claude-opus-4-6"
	use := func(tool, input, extra string, tokens int) {
		id := fmt.Sprint("toolu_", records)
		call("", opus, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, tool, input))
		add(extra+`"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"MARKresult%s"}]}`, id, strings.Repeat(" one", tokens))
		prompt += tokens + 50
	}
	add(`"type":"user","message":{"role":"user","content":"Mend the cart MARKprompt"}`)
	add(`"type":"custom-title","customTitle":"MARKtitle"`)
	call("", opus, `{"type":"thinking","thinking":"MARKthought"}`)
	use("Bash", fmt.Sprintf(`{"command":"cat MARKcommand %s/notes"}`, filepath.ToSlash(home)), "", 20_000)
	for range 4 {
		use("Read", `{"file_path":"/etc/MARKpath.go"}`, "", 4000)
	}
	use("TodoWrite", `{"todos":[{"content":"MARKtask","status":"pending"}]}`, "", 1)
	use("Skill", `{"skill":"/opt/MARKskill/review.md"}`, "", 1)
	use("Task", `{"description":"MARKdescription","prompt":"MARKbrief","subagent_type":"Explore"}`, `"toolUseResult":{"agentId":"a1","status":"completed"},`, 1)
	call("", "/opt/MARKmodel/local.gguf", `{"type":"text","text":"MARKreply"}`)
	files[name] += "{MARKdamage\n"
	add(`"type":"user","message":{"role":"user","content":"MARKprompt again"}`)

	name = "s1/subagents/agent-a1.jsonl"
	const inSubagent = `"isSidechain":true,"agentId":"a1",`
	add(inSubagent + `"type":"user","message":{"role":"user","content":"MARKbrief"}`)
	call(inSubagent, opus, `{"type":"text","text":"MARKanswer"}`)
	for name, lines := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home, folder
}

// everyReport returns the arguments of each report, so that a new one is tested without an entry here.
func everyReport() (commands [][]string) {
	needs := map[string][]string{"whatif": {"--cap-results", "1k"}}
	operands := map[string][]string{"SESSION": {"last"}, "TEXT": {"cart"}}
	for _, r := range query.Reports() {
		commands = append(commands, slices.Concat([]string{r.Name}, operands[r.Operand], needs[r.Name]))
	}
	return append(commands,
		[]string{"stats", "--compare", "2026-12-01"}, []string{"stats", "--by", "model,skill,subagent"}, []string{"show", "last", "--full"},
		[]string{"show", "last", "--turn", "1"}, []string{"show", "a1", "--full"}, []string{"check", "--max-cost", "100", "--allow-incomplete"})
}

func TestNoTextLeavesOutEveryText(t *testing.T) {
	t.Parallel()
	home, folder := writeMarked(t)
	env, shown := Env{Home: home}, map[string]bool{}
	for _, command := range everyReport() {
		for _, format := range query.ReportFormats() {
			args := slices.Concat(command, []string{folder, "--format", string(format)})
			if leaked := marker.FindAllString(succeed(t, env, append(args, "--no-text")...), -1); leaked != nil {
				t.Errorf("%v as %s holds %v", command, format, leaked)
			}
			if format != report.JSON {
				continue
			}
			for _, word := range marker.FindAllString(succeed(t, env, args...), -1) {
				shown[word] = true
			}
		}
	}
	for kind := range strings.FieldsSeq("home folder source cwd prompt title thought command result path task skill description brief model reply answer") {
		if !shown["MARK"+kind] {
			t.Errorf("no report shows the %s even with text, so the test proves nothing of it", kind)
		}
	}
}

func TestNoTextChangesNoFigure(t *testing.T) {
	t.Parallel()
	figure := regexp.MustCompile(`"\w+": ?-?\d[\d.]*`)
	for _, command := range []string{"stats", "results", "advise"} {
		with, without := succeed(t, Env{}, command, "--demo", "--json"), succeed(t, Env{}, command, "--demo", "--json", "--no-text")
		if figures := figure.FindAllString(with, -1); len(figures) == 0 || !slices.Equal(figures, figure.FindAllString(without, -1)) {
			t.Errorf("%s has other figures without text", command)
		}
	}
	if got := runConvo(t, Env{}, "whatif", "--demo", "--no-text", "--trim", "docs/CLAUDE.md=50"); got.code != exitUsage {
		t.Errorf("a file that no label can match was taken: %+v", got)
	}
}

func TestWatchWithNoText(t *testing.T) {
	_, folder := writeMarked(t)
	lines := readText(t, filepath.Join(folder, "MARKsource.jsonl"))
	for _, format := range []string{"table", "ndjson"} {
		watch := func(flags ...string) string {
			return succeed(t, Env{Stdin: strings.NewReader(lines)}, append([]string{"watch", "-", "--format", format}, flags...)...)
		}
		if with, without := watch(), watch("--no-text"); !marker.MatchString(with) || marker.MatchString(without) {
			t.Errorf("%s with text:\n%s\nand without:\n%s", format, with, without)
		}
	}
}
