package parse

import (
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/index"
)

func TestAFileThatWasStoredUnderAnotherAgentIsReadAgain(t *testing.T) {
	t.Parallel()
	for name, original := range map[string]string{"kilo-tools": "opencode", "omp-tools": "pi", "openclaw-files": "pi"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, name)
			w.load()
			agent, _, _ := strings.Cut(name, "-")
			w.editEntries(func(e *index.Entry) {
				e.Format, e.Version = strings.Replace(e.Format, agent, original, 1), 1
				for _, thread := range e.Transcript.Threads {
					thread.Agent = original
				}
			})
			w.assertLikeFresh()
		})
	}
}
