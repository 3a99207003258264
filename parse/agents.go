package parse

import (
	"github.com/convo/convo/parse/internal/agents/claude"
	"github.com/convo/convo/parse/internal/agents/cline"
	"github.com/convo/convo/parse/internal/agents/codex"
	"github.com/convo/convo/parse/internal/agents/copilot"
	"github.com/convo/convo/parse/internal/agents/cursor"
	"github.com/convo/convo/parse/internal/agents/gemini"
	"github.com/convo/convo/parse/internal/agents/gestura"
	"github.com/convo/convo/parse/internal/agents/grok"
	"github.com/convo/convo/parse/internal/agents/hermes"
	"github.com/convo/convo/parse/internal/agents/kilo"
	"github.com/convo/convo/parse/internal/agents/kimi"
	"github.com/convo/convo/parse/internal/agents/omp"
	"github.com/convo/convo/parse/internal/agents/openclaw"
	"github.com/convo/convo/parse/internal/agents/opencode"
	"github.com/convo/convo/parse/internal/agents/openswarm"
	"github.com/convo/convo/parse/internal/agents/pi"
	"github.com/convo/convo/parse/internal/agents/qwen"
	"github.com/convo/convo/parse/internal/agents/roo"
	"github.com/convo/convo/parse/internal/agents/vscode"
	"github.com/convo/convo/parse/internal/export"
	"github.com/convo/convo/parse/internal/format"
)

// agents is the one list of agents. Their formats are asked about a source in this order.
func agents() []format.Agent {
	return []format.Agent{
		export.Agent(),
		qwen.Agent(), // before Claude Code, whose records it imitates
		claude.Agent(),
		codex.Agent(),
		opencode.Agent(),
		kilo.Agent(),
		pi.Agent(),
		vscode.Agent(),
		cursor.Agent(),
		omp.Agent(),
		openclaw.Agent(),
		cline.Agent(),
		roo.Agent(),
		grok.Agent(),
		hermes.Agent(),
		openswarm.Agent(),
		gestura.Agent(),
		gemini.Agent(),
		copilot.Agent(),
		kimi.Agent(),
	}
}

// Agents returns the names of the agents whose sessions can be read.
func Agents() []string {
	var names []string
	for _, agent := range agents() {
		// What has no tools of its own only holds other agents' sessions.
		if agent.Classify != nil {
			names = append(names, agent.Name)
		}
	}
	return names
}
