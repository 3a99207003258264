package analyze_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

func TestRepeatedReadsAreOfOnePartWithNoEditBetween(t *testing.T) {
	// A letter reads a part of the file, of 4,000 tokens, and "-" edits it. Parts differ in lines or in bytes.
	const tokens, later = 4000, 200
	parts := map[rune]struct{ bytes, lines int32 }{'a': {12_000, 100}, 'b': {12_000, 101}, 'c': {12_001, 100}}
	for steps, want := range map[string]struct {
		reads int
		// repeats are the steps that count.
		repeats []int
	}{
		"abc":       {},
		"a-a-aa-aa": {},
		"ababa":     {3, []int{2, 4}},
		"aa-aaa":    {3, []int{4, 5}},
		"aaaa-aaa":  {4, []int{1, 2, 3, 6, 7}},
	} {
		s := script.Session("s").Prompt("p").Call("start", 1000, 0)
		for i, step := range steps {
			part, isRead := parts[step]
			bucket, growth := transcript.BucketEdit, int64(0)
			if isRead {
				bucket, growth = transcript.BucketRead, tokens
			}
			s.Tool(fmt.Sprint("tool", i), bucket, "f", part.bytes).Call(fmt.Sprint("call", i), s.Cached+growth, 0)
			s.Tools[i].Target, s.Tools[i].Lines = 42, part.lines
		}
		for i := range later {
			s.Call(fmt.Sprint("later", i), s.Cached, 0)
		}
		var cost transcript.Money
		for _, i := range want.repeats {
			cost += transcript.Money(tokens * (write5mRate + (len(steps)-1-i+later)*readRate))
		}
		var got, wanted strings.Builder
		if cost > 0 {
			fmt.Fprintf(&wanted, "%v f %d", cost, want.reads)
		}
		for _, finding := range viewOf(t, s).Findings() {
			fmt.Fprintf(&got, "%v %s %d", finding.Cost, finding.Top.Tool, finding.Top.Times)
		}
		equal(t, steps, got.String(), wanted.String())
	}
}
