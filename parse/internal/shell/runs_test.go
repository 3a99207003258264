package shell

import (
	"slices"
	"testing"
)

func TestRunsFindsAProgramOnlyWhereItIsRun(t *testing.T) {
	const absent, waited, detached = "absent", "waited for", "detached"
	for command, want := range map[string]string{
		"cd x && timeout 600 codex exec 'review'":      waited,
		"git diff | /usr/bin/codex exec - 2>&1 | tail": waited,
		"out=$(codex exec hi); echo $out":              waited,
		"bash -lc 'npx -y @openai/codex@latest exec'":  waited,
		"cat >p <<EOF\nhi\nEOF\ncodex exec <p":         waited,
		"codex exec - <<EOF\ncut off":                  waited,
		"(nohup codex exec hi >log) &":                 detached,
		"which codex; command -v codex":                absent,
		"echo 'a | codex exec'; ls ~/.codex":           absent,
		"cat >p <<EOF\ncodex exec\nEOF":                absent,
	} {
		runs, got := Runs([]byte(command)), absent
		if slices.Contains(runs, Run{"codex", false}) {
			got = waited
		} else if slices.Contains(runs, Run{"codex", true}) {
			got = detached
		}
		if got != want {
			t.Errorf("in %q codex is %s, want %s", command, got, want)
		}
	}
}
