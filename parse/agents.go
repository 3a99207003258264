package parse

import (
	"github.com/convo/convo/parse/internal/claude"
	"github.com/convo/convo/parse/internal/codex"
	"github.com/convo/convo/parse/internal/format"
)

// agents is the one list of agents. Their formats are asked about a source in this order.
func agents() []format.Agent {
	return []format.Agent{
		claude.Agent(),
		codex.Agent(),
	}
}
