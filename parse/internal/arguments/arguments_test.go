package arguments

import (
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestLabelAndSummaryFollowTheBucket(t *testing.T) {
	for _, tc := range []struct {
		raw            string
		bucket         transcript.Bucket
		label, summary string
	}{
		{`{"command":"cd x && go test","description":"Test"}`, transcript.BucketBash, "go", "cd x && go test"},
		{`{"filePath":"/a/B.PY"}`, transcript.BucketRead, ".py", "/a/B.PY"},
		{`{"patchText":"*** Begin Patch\n*** Update File: a/b.go\n@@"}`, transcript.BucketEdit, ".go", "a/b.go"},
		{`{"path":"src","pattern":"total"}`, transcript.BucketSearch, "tool", "total"},
		{`{"subagent_type":"explore","name":"x","description":"Look"}`, transcript.BucketAgent, "explore", "Look"},
		{`{"name":"review"}`, transcript.BucketSkill, "review", "review"},
		{`{"path":["a"],"command":7}`, transcript.BucketRead, "", ""},
		{`"half an argu`, transcript.BucketOther, "tool", ""},
	} {
		args := Read([]byte(tc.raw))
		kind, _ := args.Describe("tool", tc.bucket)
		if label := Label(kind, tc.bucket); label != tc.label || args.Summary() != tc.summary {
			t.Errorf("%s: label %q, summary %q; want %q, %q", tc.raw, label, args.Summary(), tc.label, tc.summary)
		}
	}
}

func TestSizeIgnoresIndentationAndEscapes(t *testing.T) {
	const compact = `{"a b":["é",1]}`
	for _, raw := range []string{compact, "{\n  \"a b\": [ \"\\u00e9\", 1 ]\r\n}"} {
		if got := Size([]byte(raw)); got != len(compact) {
			t.Errorf("Size(%q) = %d, want %d", raw, got, len(compact))
		}
	}
}
