package cmd

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// madeUpKey is put together so that secret scanners pass over this file.
const madeUpKey = "ghp_" + "Zq7Lm2Xc9Vb4Nw8Rt5Yp3Hd6Kf1Gs0JaUeIo"

// homeWithCredentials has a session with a key at the end of an excerpt and as a program, whose
// model is known by a path.
func homeWithCredentials(t *testing.T) string {
	t.Helper()
	const common = `"timestamp":"2026-12-01T10:00:00Z","cwd":"/w/shop","sessionId":"s"}` + "\n"
	lines := `{"type":"user","uuid":"u","message":{"role":"user","content":"Deploy ` + strings.Repeat("it ", 72) + madeUpKey + `"},` + common +
		`{"type":"assistant","uuid":"a","message":{"id":"m","role":"assistant","model":"openai//home/ann/client/m.gguf","stop_reason":"tool_use",` +
		`"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"` + madeUpKey + ` | gh auth login"}}],` +
		`"usage":{"input_tokens":100,"output_tokens":10}},` + common +
		`{"type":"user","uuid":"r","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"bad: ` + madeUpKey + `"}]},` + common
	home := t.TempDir()
	folder := filepath.Join(home, ".claude", "projects", "p")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "s.jsonl"), []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func checkNoFileHolds(t *testing.T, folder, text string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(text)) {
			t.Errorf("%s holds %s", path, text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoOutputOrStoreHoldsAKey(t *testing.T) {
	env := Env{Home: homeWithCredentials(t), OS: "linux"}
	for _, command := range []string{"turns --json", "results --json", "tools --json", "stats --format html", "show last --turn 1 --full", "export --with-text"} {
		if out := succeed(t, env, strings.Fields(command)...); strings.Contains(out, madeUpKey[:7]) {
			t.Errorf("%s shows the key:\n%s", command, out)
		}
	}
	if out := succeed(t, env, "turns", "--json"); !strings.Contains(out, "it it ***…") {
		t.Errorf("the words before the key are gone:\n%s", out)
	}
	checkNoFileHolds(t, filepath.Join(env.Home, ".local"), madeUpKey[:7])
}

func TestAnUnmaskedExportIsMaskedAsItIsRead(t *testing.T) {
	exported := succeed(t, Env{Home: homeWithCredentials(t)}, "export", "--with-text")
	unmasked := strings.ReplaceAll(exported, "***…", madeUpKey[:14]+"…")
	out := succeed(t, Env{Stdin: strings.NewReader(unmasked)}, "turns", "-", "--json")
	if unmasked == exported || !strings.Contains(out, "it it ***…") {
		t.Errorf("the key is not masked:\n%s", out)
	}
}

func TestOutputsWithoutTextHoldNoFolderOfAModel(t *testing.T) {
	env, tables := Env{Home: homeWithCredentials(t)}, t.TempDir()
	for _, command := range [][]string{{"export"}, {"check", env.Home, "--max-tokens", "1M"}} {
		if out := succeed(t, env, command...); strings.Contains(out, "/ann/") || !strings.Contains(out, "m.gguf") {
			t.Errorf("%s must name the model by its file alone:\n%s", command[0], out)
		}
	}
	succeed(t, env, "export", "--format", "parquet", "-o", tables)
	checkNoFileHolds(t, tables, "/ann/")
}
