package build_test

import (
	"testing"

	"github.com/convo/convo/parse/internal/build"
)

func TestCommitInKnowsGitsAnnouncements(t *testing.T) {
	for output, want := range map[string]string{
		"[main 1a2b3c4] Fix\n 1 file changed":                 "1a2b3c4",
		"hook ran\r\n[fix/a (root-commit) 1a2b3c4d5] Begin":   "1a2b3c4d5",
		"[detached HEAD 1a2b3c4] One\n[main 5555555] Two":     "1a2b3c4",
		`{"output":"[main 1a2b3c4] Fix\n","metadata":{}}`:     "1a2b3c4",
		"* main 1a2b3c4 [ahead 1] Fix\nsee [main 1a2b3c4] it": "",
		"nothing to commit, working tree clean":               "",
	} {
		if got := build.CommitIn([]byte(output)); got != want {
			t.Errorf("%q announces %q, want %q", output, got, want)
		}
	}
}
