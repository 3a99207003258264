package build_test

import (
	"testing"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/transcript"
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
		if got := build.CommitIn([]byte(output), transcript.MayCommit); got != want {
			t.Errorf("%q announces %q, want %q", output, got, want)
		}
	}
}

func TestAQuietCommitIsNamedByTheLookThatFollowsIt(t *testing.T) {
	const log = "ok  \tshop\t0.1s\n1a2b3c4 Fix\n5555555 Begin\n"
	for _, c := range []struct{ command, output, want string }{
		{"go test && git commit -qam Fix && git log --oneline -2", log, "1a2b3c4"},
		{`git commit -q -m \"Fix\" && git log --oneline | head -2`, `{"output":"1a2b3c4 Fix\n"}`, "1a2b3c4"},
		{"git commit --quiet -m Fix && git push -q && git rev-parse --short HEAD", "1a2b3c4", "1a2b3c4"},
		{"git commit -qm Fix && git show --stat HEAD", "commit 1a2b3c4d5e (HEAD -> main)\n", "1a2b3c4d5e"},
		{"git commit -qm Fix && git log -1", "nothing to commit, working tree clean", ""},
		// These may print a commit that the command did not make.
		{"git commit -qm Fix; git log --oneline", log, ""},
		{"git commit -qm Fix && git log --oneline origin/main", log, ""},
		{"git commit -qm Fix && git rev-parse HEAD~1", log, ""},
		{"git log --oneline -1 && git commit -qm Fix && git log --oneline -1", log, ""},
		{"git commit -qm Fix && cat hashes", log, ""},
	} {
		if got := build.CommitIn([]byte(c.output), build.CommitFlags([]byte(c.command))); got != c.want {
			t.Errorf("%s made %q, want %q", c.command, got, c.want)
		}
	}
}
