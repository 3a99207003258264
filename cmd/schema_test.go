package cmd

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const docsFolder = "../docs"

// A schemaSet holds the definitions of docs/schema.json by name, and the whole of it under "".
type schemaSet map[string]*jsonschema.Schema

// compileSchema compiles the published schema. A closed one refuses fields that it does not describe.
func compileSchema(t *testing.T, closed bool) schemaSet {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(readText(t, filepath.Join(docsFolder, "schema.json"))))
	if err != nil {
		t.Fatal(err)
	}
	pointers := map[string]string{"": ""}
	for name, definition := range membersOf(membersOf(document)["$defs"]) {
		if name == "event" || strings.HasSuffix(name, "_answer") {
			pointers[strings.TrimSuffix(name, "_answer")] = "#/$defs/" + name
			membersOf(definition)["unevaluatedProperties"] = !closed
		}
	}
	if closed {
		closeObjects(document)
	}
	compiler, set := jsonschema.NewCompiler(), schemaSet{}
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	for name, pointer := range pointers {
		if set[name], err = compiler.Compile("schema.json" + pointer); err != nil {
			t.Fatal(err)
		}
	}
	return set
}

func membersOf(value any) map[string]any {
	members, _ := value.(map[string]any)
	return members
}

// closeObjects closes each schema where it is used, since definitions are combined with one another.
func closeObjects(node any) {
	if list, isList := node.([]any); isList {
		for _, item := range list {
			closeObjects(item)
		}
	}
	schema := membersOf(node)
	for _, member := range schema {
		closeObjects(member)
	}
	for _, property := range membersOf(schema["properties"]) {
		membersOf(property)["unevaluatedProperties"] = false
	}
	if items := membersOf(schema["items"]); items != nil {
		items["unevaluatedProperties"] = false
	}
}

func (s schemaSet) validate(name, text string) error {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return s[name].Validate(value)
}

var dust = regexp.MustCompile(`"(\w+_usd|usd_per_hour)": ?-?\d+(\.\d{10}|(\.\d+)?[eE])`)

// hold runs a command, holds its JSON to a definition, and returns it.
func (s schemaSet) hold(t *testing.T, name string, env Env, args ...string) string {
	t.Helper()
	got := runConvo(t, env, append(slices.Clip(args), "--json")...)
	if err := s.validate(name, got.stdout); err != nil {
		t.Errorf("convo %s: %.1500v\n%s", strings.Join(args, " "), err, got.stderr)
	}
	if found := dust.FindString(got.stdout); found != "" {
		t.Errorf("convo %s: money is no plain decimal in %s", strings.Join(args, " "), found)
	}
	return got.stdout
}

// answeringCommands gives a command line for each answer that reads transcripts.
func answeringCommands() map[string]string {
	const dimensions = "hour,day,week,month,agent,version,origin,model,effort,tier,purpose,project,branch,pr," +
		"commit,ticket,block," +
		"session,subagent,skill,bucket,outcome,account,user,machine,tag.team"
	commands := map[string]string{
		"overview": "stats", "breakdown": "stats --by " + dimensions, "show": "show last",
		"search":       "search e --in replies,tools",
		"limit_shares": "limits --by turn," + dimensions,
		"whatif":       "whatif --compact-at 100k --cap-results 2k --cache-ttl 1h",
		"compare":      "stats --since 2026-12-19 --until 2026-12-31 --compare previous",
		"steps":        "steps last",
		"check":        "check --max-cost 1 --max-session-cost 100 --max-tokens 1000000",
	}
	for _, name := range strings.Fields("sessions turns calls tools context results subagents compactions cache advise forecast limits blocks doctor") {
		commands[name] = name
	}
	return commands
}

func TestReportsMatchTheSchema(t *testing.T) {
	t.Parallel()
	schema := compileSchema(t, true)
	sources := map[string][]string{"demo": {"--demo"}, "empty": nil}
	for _, name := range strings.Fields(`claude-errors claude-pitfall-subagents claude-pitfall-awkward-lines claude-pricing
		claude-resume-fork claude-stdout-subagents claude-v1-0 codex-compact-remote codex-exec-json codex-subagents-nested
		codex-v0-29 gestura-activity gestura-legacy opencode-v2-event-table openswarm-alone openswarm-with-claude pi-fork`) {
		sources[name] = []string{filepath.Join(casesFolder, name, "home")}
	}
	for source, args := range sources {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			for name, command := range answeringCommands() {
				if source != "empty" || name != "show" && name != "steps" {
					schema.hold(t, name, Env{}, append(strings.Fields(command), args...)...)
				}
			}
		})
	}
}

func TestOtherAnswersMatchTheSchema(t *testing.T) {
	t.Parallel()
	schema, env := compileSchema(t, true), Env{Home: homeOfCases(t, "claude-subagents"), OS: "linux"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `[{"id":"acme","models":[{"id":"acme-1","prices":{"input_mtok":1,"output_mtok":2}}]}]`)
	}))
	defer server.Close()
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(baseline, []byte(schema.hold(t, "overview", env, "--demo")), 0o600); err != nil {
		t.Fatal(err)
	}
	subagent := decodeAnswer[struct{ Rows []struct{ ID string } }](t, env, "subagents").Rows[0].ID
	for _, run := range [][]string{
		{"breakdown", "daily"}, {"breakdown", "weekly", "--by", "model"}, {"breakdown", "monthly"},
		{"compare", "stats", "--demo", "--since", "2026-12-21", "--until", "2026-12-21", "--compare", "previous"},
		{"compare_tools", "tools", "--demo", "--compare", "2026-12-19", "--until", "2026-12-23"},
		{"compare_context", "context", "--demo", "--compare", "2026-12-19", "--until", "2026-12-23"},
		{"show", "show", subagent},
		{"check", "check", "--baseline", baseline, "--max-increase", "10%"},
		{"prices", "prices", "claude", "gpt-5", "no-such-model"}, {"prices_update", "prices", "update", "--url", server.URL},
		{"history", "history"}, {"history", "history", "--no-history"}, {"history", "history", "rebuild"},
		{"doctor", "doctor"}, {"forget", "history", "forget", "--session", "last"},
	} {
		schema.hold(t, run[0], env, run[1:]...)
	}
}

func TestEventsMatchTheSchema(t *testing.T) {
	t.Parallel()
	schema, seen := compileSchema(t, true), map[string]bool{}
	eventName := regexp.MustCompile(`^\{"event": ?"(\w+)"`)
	for _, name := range []string{"claude-compaction", "claude-subagents", "claude-pricing", "codex-model-tier-switch"} {
		home := filepath.Join(casesFolder, name, "home")
		rollouts, _ := filepath.Glob(filepath.Join(home, ".codex", "sessions", "*", "*", "*", "*.jsonl"))
		files, _ := filepath.Glob(filepath.Join(home, ".claude", "projects", "*", "*.jsonl"))
		for _, file := range append(files, rollouts...) {
			env := Env{Stdin: strings.NewReader(readText(t, file) + "{broken\n")}
			for line := range strings.Lines(runConvo(t, env, "watch", "-", "--format", "ndjson", "--max-cost", "0.0001").stdout) {
				if err := schema.validate("event", line); err != nil {
					t.Fatalf("%s%.1500v", line, err)
				}
				seen[eventName.FindStringSubmatch(line)[1]] = true
			}
		}
	}
	for _, event := range strings.Fields("ready call turn subagent compaction cache_miss budget warning") {
		if !seen[event] {
			t.Errorf("no %s event was tried", event)
		}
	}
}

func TestOnlyTheTestsRefuseNewFields(t *testing.T) {
	t.Parallel()
	published, closed := compileSchema(t, false), compileSchema(t, true)
	answer := closed.hold(t, "sessions", Env{}, "sessions", writeBill(t))
	for _, beside := range []string{`"schema"`, `"tool_calls"`, `"reasoning"`, `"title"`, `"retries"`} {
		grown := strings.Replace(answer, beside, `"new": 1, `+beside, 1)
		if err := published.validate("", grown); err != nil {
			t.Errorf("the published schema refuses a new field beside %s: %.500v", beside, err)
		}
		if closed.validate("sessions", grown) == nil {
			t.Errorf("the tests would miss a new field beside %s", beside)
		}
		if published.validate("sessions", strings.Replace(answer, beside, `"renamed"`, 1)) == nil {
			t.Errorf("the published schema does not require %s", beside)
		}
	}
}

func TestAnswersAreRepeatable(t *testing.T) {
	t.Parallel()
	home := homeOfCases(t, "claude-subagents", "codex-subagents-nested", "opencode-v1-tools", "pi-tools", "openswarm-alone", "gestura-legacy")
	for name, command := range answeringCommands() {
		args := append(strings.Fields(command), home, "--json")
		env := Env{Home: t.TempDir()}
		if first, second := runConvo(t, env, args...), runConvo(t, env, args...); first != second {
			t.Errorf("two runs of %s differ", name)
		}
	}
}
