package pi

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/convo/convo/parse/internal/format"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestRoots(t *testing.T) {
	home := t.TempDir()
	in := func(path string) string { return filepath.Join(home, path) }
	if err := os.CopyFS(in("set"), fstest.MapFS{"settings.json": {Data: []byte("\ufeff" + `{"sessionDir":"~/moved"}`)}}); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		variable, value string
		want            []string
	}{
		{"", "", []string{in(".pi/agent/sessions")}},
		{"PI_CODING_AGENT_DIR", "~/other", []string{in("other/sessions")}},
		{"PI_CODING_AGENT_DIR", in("set"), []string{in("set/sessions"), in("moved")}},
		{"PI_CODING_AGENT_SESSION_DIR", in("logs"), []string{in("logs")}},
	} {
		env := map[string]string{tc.variable: tc.value}
		equal(t, tc.value, Agent().Roots(format.Home{Dir: home, Getenv: func(name string) string { return env[name] }}), tc.want)
	}
	for name, want := range map[string]bool{
		"auth.json": true, "models.json": true, "settings.json": true, "auth.json.gz": true, "extensions": true,
		"sessions": false, "sessions/a/b.jsonl": false,
		"moved": false, "moved/--home-my.app--": false, "moved/--home-my.app--/b.jsonl": false,
		"moved/auth.json": true, "mcp/server/tokens.JSON": true, "mcp/key.txt": true, "mcp/store.db": true,
	} {
		equal(t, "ignores "+name, Agent().Ignores("/h/.pi/agent/"+name), want)
	}
}
