package opencode

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestRoots(t *testing.T) {
	top := t.TempDir()
	abs := func(path string) string { return filepath.Join(top, path) }
	standard := abs("/h/.local/share/opencode")
	for _, tc := range []struct {
		variable, value string
		want            []string
	}{
		{"", "", []string{standard}},
		{"XDG_DATA_HOME", abs("/data"), []string{abs("/data/opencode")}},
		{"OPENCODE_DB", ":memory:", []string{standard}},
		{"OPENCODE_DB", "work.sqlite", []string{standard, abs("/h/.local/share/opencode/work.sqlite")}},
		{"OPENCODE_DB", "../work.db", []string{standard, abs("/h/.local/share/work.db")}},
		{"OPENCODE_DB", abs("/work.db"), []string{standard, abs("/work.db")}},
	} {
		env := map[string]string{tc.variable: tc.value}
		equal(t, tc.value, Agent().Roots(format.Home{Dir: abs("/h"), Getenv: func(name string) string { return env[name] }}), tc.want)
	}
}

func TestIgnoresSecretsButNoSessions(t *testing.T) {
	for name, want := range map[string]bool{
		"auth.json": true, "mcp-auth.json": true, "snapshot": true, "opencode.db-wal": true,
		"opencode.db": false, "opencode-beta.db": false, "storage": false, "../log": false,
	} {
		equal(t, name, Agent().Ignores(filepath.ToSlash(filepath.Join("/h/share/opencode", name))), want)
	}
}

func TestMCPToolsAreLabelledByServer(t *testing.T) {
	for name, want := range map[string]string{"github_list_issues": "mcp github", "apply_patch": "edit ", "question": "other question"} {
		bucket, label := Agent().Classify(transcript.ToolKind{Name: name})
		equal(t, name, bucket.String()+" "+label, want)
	}
}
