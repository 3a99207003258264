package parse

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
)

// An Installation says where one agent's sessions are looked for.
type Installation struct {
	Agent string
	// Roots are its folders and files, which need not exist.
	Roots []string
	// Setup is what a person must do before an agent that is installed can be read. It is usually empty.
	Setup string
}

// Installations lists every agent by name, as it stands in the options' Home.
func Installations(opts Options) (all []Installation) {
	for _, agent := range agents() {
		if agent.Classify == nil {
			continue
		}
		one := Installation{Agent: agent.Name, Roots: find.Roots([]format.Agent{agent}, opts.home())}
		if agent.Setup != nil {
			one.Setup = agent.Setup(opts.home())
		}
		all = append(all, one)
	}
	slices.SortFunc(all, func(a, b Installation) int { return cmp.Compare(a.Agent, b.Agent) })
	return all
}
