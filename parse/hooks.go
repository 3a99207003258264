package parse

import (
	"iter"

	"github.com/convo/convo/parse/transcript"
)

// HookSettings yields the hooks of each agent that can run any and is installed in the options' Home,
// with the agent's name.
func HookSettings(opts Options) iter.Seq2[string, transcript.HookSettings] {
	return func(yield func(string, transcript.HookSettings) bool) {
		for _, agent := range agents() {
			if agent.HookSettings == nil {
				continue
			}
			for _, settings := range agent.HookSettings(opts.home()) {
				if !yield(agent.Name, settings) {
					return
				}
			}
		}
	}
}
