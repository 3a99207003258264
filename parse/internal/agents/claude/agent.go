// Package claude reads what Claude Code writes: session transcripts, the small files beside them,
// and the saved output of headless runs.
//
// This package knows where the files lie, and reads the small ones. A transcript is read in two steps.
// Package record decodes one line with no state, so that lines can be decoded on all cores. Package
// fold then adds the records, in order, to threads.
package claude

import (
	"cmp"

	"github.com/convo/convo/parse/internal/agents/claude/fold"
	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const agentName = "claude"

// Agent describes Claude Code.
func Agent() format.Agent {
	return format.Agent{
		Name:         agentName,
		Programs:     []string{"claude-code"},
		Roots:        roots,
		Ignores:      ignores,
		Classify:     classify,
		Retention:    retention,
		Client:       client,
		HookSettings: hookSettings,
		Formats: []format.Format{
			// Each record says whether it is from a transcript or a saved log, so a pipe may mix them.
			{Name: "claude", Version: 5, Recognises: record.IsConversation, Records: format.Parse[record.Record](fold.Begin)},
			{Name: "claude-sidecar", Version: 1, Recognises: isSidecar, Records: format.Parse[sidecar](beginSidecar)},
			{Name: "claude-cowork", Version: 1, Recognises: isCoworkSession, Records: format.Documents(readCoworkSession)},
		},
	}
}

func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	switch bucket := record.BucketOf(kind.Name); bucket {
	case transcript.BucketBash:
		return bucket, kind.Program
	case transcript.BucketRead, transcript.BucketEdit:
		return bucket, kind.Extension
	case transcript.BucketMCP, transcript.BucketSkill, transcript.BucketAgent:
		return bucket, cmp.Or(kind.Subject, format.MCPServer(kind.Name), kind.Name)
	default:
		return bucket, kind.Name
	}
}
