// Package testtool finds the outside programs that some tests need.
package testtool

import (
	"os"
	"os/exec"
	"testing"
)

// Find returns the path of the first of the named programs that is on PATH. Without one the test is
// skipped, or fails if CONVO_REQUIRE_TOOLS is set, so that CI cannot pass by skipping.
func Find(tb testing.TB, name string, alternatives ...string) string {
	tb.Helper()
	for _, candidate := range append([]string{name}, alternatives...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("CONVO_REQUIRE_TOOLS") != "" {
		tb.Fatalf("%s is not on PATH, and CONVO_REQUIRE_TOOLS is set", name)
	}
	tb.Skipf("%s is not on PATH; .ci/run installs it", name)
	return ""
}
