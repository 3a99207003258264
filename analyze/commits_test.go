package analyze_test

import (
	"maps"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

// outputBy returns the output tokens of each value of a dimension.
func outputBy(t *testing.T, v *analyze.View, dimension string) map[string]int64 {
	t.Helper()
	groups, err := v.Group(dimension)
	if err != nil {
		t.Fatal(err)
	}
	tokens := map[string]int64{}
	for _, g := range groups {
		tokens[g.Values[0]] = g.Tokens.Output
	}
	return tokens
}

func commit(s *script.Script, sha string) *script.Script {
	s.Bash(sha, 10)
	s.Commits = append(s.Commits, transcript.Commit{Tool: int32(len(s.Tools) - 1), SHA: sha})
	return s
}

func output(s *script.Script, id string, tokens int64) *script.Script {
	return s.Billed(id, transcript.Usage{Output: tokens})
}

func TestACommitCostsTheCallsSinceTheOneBefore(t *testing.T) {
	s := commit(script.Outputs("s", 1, 2), "aaaaaaa")
	child := output(s.Prompt("more"), "spawning", 4).Tool("task", transcript.BucketAgent, "helper", 10).Spawn("child")
	output(commit(output(child, "own", 8), "bbbbbbb"), "left", 16)
	output(commit(output(s.Wait(minute), "second", 32), "ccccccc"), "after", 64)
	l := ledgerOf(t, s, child, script.Outputs("other", 128))

	want := map[string]int64{"aaaaaaa": 1 + 2, "bbbbbbb": 8, "ccccccc": 4 + 16 + 32, "": 64 + 128}
	if got := outputBy(t, pick(t, l, analyze.Filter{}), "commit"); !maps.Equal(got, want) {
		t.Errorf("the commits have %v, want %v", got, want)
	}
	equal(t, "by a whole hash", pick(t, l, where("commit", "AAAAAAA0123")).Totals().Tokens.Output, 3)
}

func TestTheBlockDimensionHasTheWindowsOfBlocks(t *testing.T) {
	s := output(output(script.Outputs("s", 1).Wait(4*hour), "late", 2).Wait(2*hour), "next", 4)
	early := script.Session("early")
	early.Agent, early.Now = "other", noon-3*hour
	l := ledgerOf(t, s, output(early, "first", 8))
	for _, c := range []struct {
		filter analyze.Filter
		want   map[string]int64
	}{
		{analyze.Filter{}, map[string]int64{"2026-06-10T09:00:00Z": 8 + 1, "2026-06-10T16:00:00Z": 2 + 4}},
		{where("agent", "test"), map[string]int64{"2026-06-10T12:00:00Z": 1 + 2, "2026-06-10T18:00:00Z": 4}},
		{where("block", "2026-06-10T09:00:00Z"), map[string]int64{"2026-06-10T09:00:00Z": 8 + 1}},
	} {
		if got := outputBy(t, pick(t, l, c.filter), "block"); !maps.Equal(got, c.want) {
			t.Errorf("with %v the blocks have %v, want %v", c.filter.Where, got, c.want)
		}
	}
}
