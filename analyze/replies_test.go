package analyze_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

func TestRepliesAreLabelledByWhatTheyHold(t *testing.T) {
	for name, c := range map[string]struct {
		editBytes, bashBytes int32
		want                 map[string]int64
	}{
		// With their names of four letters, the tools take 1,500 and 300 of 2,400 bytes, and so of 800 tokens.
		"with sizes":     {1496, 296, map[string]int64{"reasoning": 200, "edit": 500, "bash": 100, "text": 200}},
		"an old history": {0, 0, map[string]int64{"reasoning": 200, "": 800}},
	} {
		s := script.Session("s").Prompt("go").Call("first", 5000, 1000)
		s.Last().Usage.Reasoning, s.Last().ReplyBytes = 200, 2400
		s.Tool("edit", transcript.BucketEdit, ".go", 180).Bash("bash", 180).Call("second", 6100, 10)
		s.Tools[0].ArgumentBytes, s.Tools[1].ArgumentBytes = c.editBytes, c.bashBytes
		got := map[string]int64{}
		for _, row := range viewOf(t, s).Context() {
			if row.Part != "replies" {
				continue
			}
			got[row.Label] = row.CarriedTokens
			if gap := int64(row.Cost) - row.CarriedTokens*write5mRate; gap < -3 || gap > 3 {
				t.Errorf("%s: %d tokens of %q cost %d", name, row.CarriedTokens, row.Label, row.Cost)
			}
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: the replies hold %v, want %v", name, got, c.want)
		}
	}
}

func TestVeryLongPromptsAreAFinding(t *testing.T) {
	calls := func(id string, sizes ...int64) *script.Script {
		s := script.Session(id).Prompt(id)
		for _, size := range sizes {
			s.Billed(id+string(rune('a'+len(s.Calls))), transcript.Usage{Input: size})
		}
		return s
	}
	findings := viewOf(t, calls("one", 200_000, 200_001), calls("two", 250_000, 300_000)).Findings()
	at := slices.IndexFunc(findings, func(f analyze.Finding) bool { return f.Kind == analyze.LongContext })
	if at < 0 {
		t.Fatalf("no long context among %+v", findings)
	}
	equal(t, "cost", findings[at].Cost, 750_001*inputRate)
	equal(t, "calls", findings[at].Count, 3)
	equal(t, "top", findings[at].Top, analyze.Instance{Session: "two", Tokens: 300_000, Times: 2})
}
