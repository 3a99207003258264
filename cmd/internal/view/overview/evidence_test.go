package overview

import (
	"strings"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
)

func TestFindingsAreWorded(t *testing.T) {
	labels := func(names ...string) (all []analyze.Label) {
		for i, name := range names {
			all = append(all, analyze.Label{Name: name, Figure: int64(1000 * (i + 1))})
		}
		return all
	}
	long := analyze.Instance{Tool: strings.Repeat("d", 50) + "/main.go", IsPath: true, Times: 3}
	for want, finding := range map[string]analyze.Finding{
		"one result of 6,000 tokens, `cat a b`, was sent 1 time": {
			Kind: analyze.OversizedResult, Count: 1, Top: analyze.Instance{Tool: "cat a\n b", Tokens: 6000, Times: 1},
		},
		"`…" + strings.Repeat("d", 31) + "/main.go` was read 3 times with no edit between, and 1 other file likewise": {
			Kind: analyze.RepeatedRead, Count: 2, Top: long,
		},
		"1,000 cache misses after a pause":                                     {Kind: analyze.CacheMisses, Count: 1000, Labels: labels("pause")},
		"3,000 cache misses, 1,000 after a pause":                              {Kind: analyze.CacheMisses, Count: 3000, Labels: labels("pause", "unknown")},
		"A.md (1,000 tokens) and B.md (2,000 tokens) are sent with every call": {Kind: analyze.HeavyInstructions, Labels: labels("A.md", "B.md")},
		"5 skills carried and never used: a, b, c and 2 more":                  {Kind: analyze.UnusedSkills, Labels: labels("a", "b", "c", "d", "e")},
	} {
		if got := evidence(&finding, view.IDs{}); got != want {
			t.Errorf("%s reads %q, want %q", finding.Kind, got, want)
		}
	}
}
