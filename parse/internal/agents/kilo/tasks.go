package kilo

import (
	"github.com/convo/convo/parse/internal/dialects/cline"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// extension is the earlier Kilo Code, a fork of Roo Code that wrote task folders.
const extension cline.Extension = "kilocode.kilo-code"

// withTaskFolders returns an agent that also reads the extension's tasks.
func withTaskFolders(current format.Agent) format.Agent {
	agent := current
	agent.Formats = append(agent.Formats, cline.Formats(format.Writer{Agent: name, Claims: extension.Claims})...)
	agent.Roots = func(home format.Home) []string { return append(current.Roots(home), extension.Roots(home)...) }
	agent.Ignores = func(file string) bool { return current.Ignores(file) || extension.Ignores(file) }
	agent.Classify = func(kind transcript.ToolKind) (transcript.Bucket, string) {
		if cline.IsTool(kind.Name) {
			return cline.Classify(kind)
		}
		return current.Classify(kind)
	}
	return agent
}
