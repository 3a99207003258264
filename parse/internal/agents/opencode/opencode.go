// Package opencode describes the opencode agent. Its forks share its folders' layout, its tools and
// its records, so all of those are in the dialect of the same name.
package opencode

import (
	dialect "github.com/convo/convo/parse/internal/dialects/opencode"
	"github.com/convo/convo/parse/internal/format"
)

// Agent describes opencode.
func Agent() format.Agent {
	agent := dialect.Agent(format.Writer{Agent: "opencode", BucketOf: dialect.BucketOf}, "OPENCODE_DB")
	agent.Programs = []string{"opencode-ai"}
	return agent
}
