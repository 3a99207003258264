package cmd

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// withConfig returns an environment whose config.toml holds text.
func withConfig(t *testing.T, text string) Env {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "convo"), os.DirFS(filepath.Dir(saveAs(t, "config.toml", text)))); err != nil {
		t.Fatal(err)
	}
	return Env{Getenv: variables("XDG_CONFIG_HOME=" + folder)}
}

func TestTZIsObeyedOrRefused(t *testing.T) {
	bill := writeExchanges(t, exchange{session: "a", time: "2026-12-01T20:00:00Z", cents: 100})
	for _, flags := range [][]string{nil, {"--tz", "local"}} {
		args := append([]string{"daily", "--format", "csv", bill}, flags...)
		if out := succeed(t, Env{Getenv: variables("TZ=JST-9")}, args...); !strings.Contains(out, "\n2026-12-02,") {
			t.Errorf("%v: 20:00 UTC is not the next day in Japan:\n%s", flags, out)
		}
		if got := runConvo(t, Env{Getenv: variables("TZ=Asia/Tokio")}, args...); got.code != exitUsage || !strings.Contains(got.stderr, "TZ") {
			t.Errorf("%v: a mistyped TZ exited %d: %s", flags, got.code, got.stderr)
		}
	}
	succeed(t, Env{Getenv: variables("TZ=Asia/Tokio")}, "daily", "--tz", "UTC", bill)
}

func TestHugeFilesAreRefused(t *testing.T) {
	huge := []string{saveAs(t, "huge", "")}
	if err := os.Truncate(huge[0], 16<<20+1); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "windows" {
		huge = append(huge, "/dev/zero")
	}
	bill := writeBill(t)
	refused := func(got outcome, code int, limit string) {
		t.Helper()
		if got.code != code || !strings.Contains(got.stderr, "larger than the limit of "+limit) {
			t.Errorf("exited %d, want %d and a limit of %s: %s", got.code, code, limit, got.stderr)
		}
	}
	for _, file := range huge {
		refused(runConvo(t, Env{}, "stats", bill, "--prices", file), exitFailed, "16 MiB")
		refused(runConvo(t, Env{}, "check", bill, "--baseline", file, "--max-increase", "5"), exitUndecided, "16 MiB")
	}
	refused(runConvo(t, withConfig(t, strings.Repeat("#", 1<<20+1)), "stats", bill), exitFailed, "1 MiB")
}

func TestAMissingRootIsWarnedOf(t *testing.T) {
	bill, missing := writeBill(t), filepath.Join(t.TempDir(), "unmounted")
	env := withConfig(t, "roots = ['"+bill+"', '"+missing+"']")
	answer := decodeAnswer[struct{ Warnings []struct{ Kind, Path string } }](t, env, "stats")
	if w := answer.Warnings; len(w) != 1 || w[0].Kind != "missing_root" || w[0].Path != missing {
		t.Errorf("the warnings are %v, want one about %s", w, missing)
	}
	if got := runConvo(t, env, "check", "--max-cost", "100"); got.code != exitUndecided {
		t.Errorf("a check without one of its roots exited %d: %s", got.code, got.stderr)
	}
	// The roots are not read beside a path.
	succeed(t, env, "stats", "--strict", bill)
}

func TestTheStatusLineTellsOfAWrongTZ(t *testing.T) {
	if line := succeed(t, Env{Getenv: variables("TZ=Asia/Tokio")}, "statusline"); strings.Count(line, "\n") != 1 || !strings.Contains(line, "TZ") {
		t.Errorf("the status line is %q, want one line that names TZ", line)
	}
}
