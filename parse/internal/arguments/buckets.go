package arguments

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Buckets is an agent's table of tools, by name.
type Buckets map[string]transcript.Bucket

// BucketsOf makes the table from the tools of each bucket.
func BucketsOf(tools map[transcript.Bucket][]string) Buckets {
	table := Buckets{}
	for bucket, names := range tools {
		for _, name := range names {
			table[name] = bucket
		}
	}
	return table
}

// Of returns a tool's bucket. One that the table lacks is an MCP server's or else "other".
func (b Buckets) Of(tool string) transcript.Bucket {
	bucket, known := b[tool]
	if !known && format.MCPServer(tool) != "" {
		return transcript.BucketMCP
	}
	return bucket
}

// Classify is a [format.Agent.Classify] for kinds that [Arguments.Describe] made.
func (b Buckets) Classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := b.Of(kind.Name)
	if server := format.MCPServer(kind.Name); bucket == transcript.BucketMCP && server != "" {
		return bucket, server
	}
	return bucket, Label(kind, bucket)
}
