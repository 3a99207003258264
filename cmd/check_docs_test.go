package cmd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/convo/convo/cmd/internal/testtool"
)

// documentedPipelines returns the workflows for Claude Code and Codex, and the GitLab job.
func documentedPipelines(t *testing.T) (claude, codex, gitlab string) {
	t.Helper()
	blocks := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllStringSubmatch(readText(t, "../docs/ci.md"), -1)
	if len(blocks) != 3 {
		t.Fatalf("found %d blocks of YAML, want 3", len(blocks))
	}
	return blocks[0][1], blocks[1][1], blocks[2][1]
}

func TestDocumentedWorkflowsPassActionlint(t *testing.T) {
	actionlint := testtool.Find(t, "actionlint")
	claude, codex, _ := documentedPipelines(t)
	if out, err := exec.CommandContext(t.Context(), actionlint, saveAs(t, "claude.yml", claude), saveAs(t, "codex.yml", codex)).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// standIns take the place of whatever would use the network. $FORGE holds artifacts and comments.
var standIns = map[string]string{
	"go":     `[ "$1" = install ] && [ "${2%@*}" = github.com/convo/convo/cmd/convo ]`,
	"claude": `cat "$AGENT_LOG"`,
	"gh": `for last; do :; done
case "$1 $2" in
"run list") [ ! -e "$FORGE/denied" ] || exit 1; if [ -d "$FORGE/cost-baseline" ]; then echo 7; fi ;;
"run download") [ "$3" = 7 ] && cp -R "$FORGE/$5" "$last" ;;
"pr comment") [ "$3" = 12 ] && cp "$last" "$FORGE/comment" ;;
*) exit 1 ;;
esac`,
	"curl": `case "$*" in *install.sh) exit ;; esac
while [ "$1" != --output ]; do shift; done
if [ -f "$FORGE/baseline.json" ] && [ ! -e "$FORGE/denied" ]; then cp "$FORGE/baseline.json" "$2"; printf 200; else printf 404; fi`,
}

// A forge keeps what one pipeline leaves for the next. The convo on its PATH is this test binary.
type forge struct {
	t                 *testing.T
	bash, store, path string
}

func newForge(t *testing.T) *forge {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the pipelines are for Linux runners")
	}
	bin := t.TempDir()
	for name, script := range standIns {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return &forge{t: t, bash: testtool.Find(t, "bash"), store: t.TempDir(), path: bin + ":" + os.Getenv("PATH")}
}

func (f *forge) shell(dir, script string, env ...string) int {
	f.t.Helper()
	c := exec.CommandContext(f.t.Context(), f.bash, "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	c.Dir, c.Env = dir, append([]string{"PATH=" + f.path, "HOME=" + dir, "TMPDIR=" + dir, "FORGE=" + f.store}, env...)
	out, err := c.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		f.t.Fatal(err)
	}
	if err != nil {
		f.t.Logf("%v: %s", err, out)
	}
	return c.ProcessState.ExitCode()
}

type workflowStep struct {
	Uses, Run, If string
	With, Env     map[string]string
}

// script returns what a step runs, or what stands in for its action.
func (s *workflowStep) script(t *testing.T) string {
	t.Helper()
	switch action, _, _ := strings.Cut(s.Uses, "@"); action {
	case "":
		return s.Run
	case "actions/checkout", "actions/setup-go":
		return ":"
	case "anthropics/claude-code-action":
		return `[ -z "$AGENT_LOG" ] || cp "$AGENT_LOG" "$RUNNER_TEMP/execution.json"`
	case "openai/codex-action":
		return fmt.Sprintf(`[ -z "$AGENT_LOG" ] || cp -R "$AGENT_LOG/." %q`, s.With["codex-home"])
	case "actions/upload-artifact":
		return fmt.Sprintf(`mkdir -p "$FORGE/%[1]s" && cp %[2]q "$FORGE/%[1]s"`, s.With["name"], s.With["path"])
	case "actions/download-artifact":
		return fmt.Sprintf(`cp "$FORGE/%s"/* .`, s.With["name"])
	default:
		t.Fatalf("nothing stands in for %s", action)
		return ""
	}
}

// github runs a workflow, and returns the code of its first step that failed and the job summary.
func (f *forge) github(text, event, log string) (code int, summary string) {
	t := f.t
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []workflowStep }
	}
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		t.Fatal(err)
	}
	summaryFile, outputs := saveAs(t, "summary", ""), saveAs(t, "outputs", "")
	job := func(name string) (code int) {
		dir, temp := t.TempDir(), t.TempDir()
		expand := strings.NewReplacer("${{ runner.temp }}", temp, "${{ github.event.pull_request.number }}", "12",
			"${{ steps.claude.outputs.execution_file }}", filepath.Join(temp, "execution.json")).Replace
		for _, step := range workflow.Jobs[name].Steps {
			if step.If != "${{ !cancelled() }}" && (code != 0 || step.If != "" && step.If != "github.event_name == '"+event+"'") {
				continue
			}
			env := []string{"AGENT_LOG=" + log, "RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=" + summaryFile, "GITHUB_OUTPUT=" + outputs}
			for variable, value := range step.Env {
				env = append(env, variable+"="+expand(value))
			}
			if status := f.shell(dir, expand(step.script(t)), env...); code == 0 {
				code = status
			}
		}
		return code
	}
	code, summary = job("agent"), readText(t, summaryFile)
	if event == "pull_request" {
		if readText(t, outputs) != "reported=true\n" || job("comment") != 0 || readText(t, filepath.Join(f.store, "comment")) != summary {
			t.Errorf("the summary was not posted as a comment:\n%s", summary)
		}
	}
	return code, summary
}

// gitlab runs the job, and returns its code and its report.
func (f *forge) gitlab(text, event, log string) (code int, report string) {
	t := f.t
	t.Helper()
	var jobs map[string]struct{ Script []string }
	if err := yaml.Unmarshal([]byte(text), &jobs); err != nil {
		t.Fatal(err)
	}
	if log == "" {
		log = os.DevNull
	}
	dir, source := t.TempDir(), map[string]string{"pull_request": "merge_request_event", "workflow_dispatch": "web"}[event]
	// As the page says, the variable is set until the first baseline has been made.
	_, err := os.Stat(filepath.Join(f.store, "baseline.json"))
	code = f.shell(dir, strings.Join(jobs["agent-cost"].Script, "\n"),
		"AGENT_LOG="+log, "CI_PIPELINE_SOURCE="+source, fmt.Sprint("NO_BASELINE_YET=", err != nil))
	if source == "web" && f.shell(dir, `cp baseline.json "$FORGE"`) != 0 {
		t.Error("the job left no baseline")
	}
	return code, readText(t, filepath.Join(dir, "cost.md"))
}

func TestDocumentedPipelinesRun(t *testing.T) {
	claude, codex, gitlab := documentedPipelines(t)
	cases, err := filepath.Abs(casesFolder)
	if err != nil {
		t.Fatal(err)
	}
	// Each heavy run has over half as many tokens again as its usual one, and costs under $5.
	usual := shapesOfLog(t, claudeLog)
	heavy := shapesOfLog(t, saveAs(t, "heavy.jsonl", strings.ReplaceAll(usual.stream, "83517", "835170")))
	for name, c := range map[string]struct {
		run                func(f *forge, text, event, log string) (int, string)
		text, usual, heavy string
	}{
		"claude": {(*forge).github, claude, saveAs(t, "usual.json", usual.array), saveAs(t, "heavy.json", heavy.array)},
		"codex":  {(*forge).github, codex, cases + "/codex-multi-turn/home/.codex", cases + "/codex-large-output/home/.codex"},
		"gitlab": {(*forge).gitlab, gitlab, saveAs(t, "usual.jsonl", usual.stream), saveAs(t, "heavy.jsonl", heavy.stream)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newForge(t)
			for i, run := range []struct {
				event, log string
				code       int
				says       string
			}{
				{"pull_request", c.heavy, exitDone, "passed: 1 of 1"},
				{"workflow_dispatch", c.usual, exitDone, "passed: 1 of 1"},
				{"pull_request", c.usual, exitDone, "passed: 2 of 2"},
				{"pull_request", c.heavy, exitNotMet, "failed: 1 of 2"},
				{"pull_request", "", exitUndecided, "no usage"},
			} {
				if code, report := c.run(f, c.text, run.event, run.log); code != run.code || !strings.Contains(report, run.says) {
					t.Errorf("run %d exited %d, want %d and %q:\n%s", i, code, run.code, run.says, report)
				}
			}
			f.shell(f.store, "touch denied")
			if code, report := c.run(f, c.text, "pull_request", c.heavy); code == exitDone || strings.Contains(report, "passed:") {
				t.Errorf("a run that was denied the baseline exited %d:\n%s", code, report)
			}
		})
	}
}
