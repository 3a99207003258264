package cmd

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDoctorShowsTheAgentsFoundAndTheRestOnRequest(t *testing.T) {
	t.Parallel()
	env, _ := homeWithBill(t)
	placeFile(t, filepath.Join(env.Home, ".cursor", "argv.json"), "{}")
	absent := filepath.Join(".codex", "sessions")
	short := strings.Join(strings.Fields(succeed(t, env, "doctor")), " ")
	for _, want := range []string{"agents claude: ", "cursor: installed, and not counted; export", "no usage found of cline, codex, "} {
		if !strings.Contains(short, want) || strings.Contains(short, absent) {
			t.Errorf("doctor lacks %q, or lists absent folders: %s", want, short)
		}
	}
	if all := succeed(t, env, "doctor", "--all"); !strings.Contains(all, "codex: no usage found") || !strings.Contains(all, absent) {
		t.Errorf("doctor --all gives %s", all)
	}
	// A program gets every folder that was tried.
	if folders := diagnose(t, env)["folders"]; !strings.HasPrefix(folders, "ok: tried, and not there: ") || !strings.Contains(folders, absent) {
		t.Errorf("the last row of folders is %s", folders)
	}
}

func TestAnEmptyHomeIsExplainedInAFewLines(t *testing.T) {
	t.Parallel()
	got := runConvo(t, Env{Home: t.TempDir(), OS: "linux"}, "sessions").stderr
	if strings.Count(got, "\n") > 10 || !strings.Contains(got, "convo doctor --all") {
		t.Errorf("got %s", got)
	}
}
