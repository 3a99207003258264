package analyze_test

import (
	"fmt"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

func TestMissesAndTheirCauses(t *testing.T) {
	for cause, between := range map[string]func(*script.Script){
		"pause":           func(s *script.Script) { s.Wait(6 * minute) },
		"model_switch":    func(s *script.Script) { s.Setting.Model = "two" },
		"context_changed": func(s *script.Script) { s.Arrive(transcript.PartToolDefinitions, "", 0, transcript.Changed) },
		"unknown":         func(s *script.Script) { s.Wait(4 * minute) },
	} {
		s := opening("s")
		between(s)
		misses := viewOf(t, s.Billed("c", transcript.Usage{CacheRead: 10, CacheWrite5m: 3100})).Cache(analyze.All).Misses.List()
		if len(misses) != 1 {
			t.Fatalf("%s gave %d misses", cause, len(misses))
		}
		equal(t, "cause", misses[0].Cause, cause)
		equal(t, "rewritten", misses[0].RewrittenTokens, 3000)
		equal(t, "extra", misses[0].Extra, 3000*(write5mRate-readRate))
	}
}

func TestFirstCallAndCompactionAreNoMisses(t *testing.T) {
	s := opening("s").Billed("summarise", transcript.Usage{Input: 3100})
	s.Last().Purpose = transcript.PurposeCompaction
	equal(t, "misses", viewOf(t, s.Compact(s.Here(), 300).Call("c", 2000, 1)).Cache(analyze.All).Misses.Count, 0)
}

func TestBillWithTheOtherLifetime(t *testing.T) {
	short := script.Session("s").Prompt("p").Call("a", 2000, 0).Wait(10*minute).Billed("b", transcript.Usage{CacheWrite5m: 2100})
	long := script.Session("s").Prompt("p").Billed("a", transcript.Usage{CacheWrite1h: 2000}).Wait(10*minute).Billed("b", transcript.Usage{CacheRead: 2000, CacheWrite1h: 100})
	for _, s := range []*script.Script{short, long} {
		cache := viewOf(t, s).Cache(analyze.All)
		equal(t, "if 5m", *cache.If5m, 4100*write5mRate)
		equal(t, "if uncached", *cache.IfUncached, 4100*inputRate)
		equal(t, "if 1h", *cache.If1h, 2100*write1hRate+2000*readRate)
	}
}

func TestFindings(t *testing.T) {
	// Each script ends in 200 more calls, which read the whole context.
	const later = 200
	cases := map[string]struct {
		script *script.Script
		cost   transcript.Money
	}{
		"oversized_result":   {script.Session("s").Prompt("p").Call("a", 1000, 0).Bash("x", 20_000).Call("b", 9000, 0), 8000 * (write5mRate + later*readRate)},
		"unused_mcp":         {script.Session("s").Arrive(transcript.PartToolDefinitions, "idle", 7200, 0).Prompt("p").Call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"unused_skills":      {script.Session("s").Arrive(transcript.PartSkills, "idle", 7200, 0).Prompt("p").Call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"heavy_instructions": {script.Session("s").Arrive(transcript.PartInstructions, "RULES.md", 7200, 0).Prompt("p").Call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"heavy_hooks":        {script.Session("s").Arrive(transcript.PartInjected, "hook:start", 7200, 0).Prompt("p").Call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"cache_misses":       {script.Session("s").Prompt("p").Call("a", 30_000, 0).Billed("b", transcript.Usage{CacheWrite5m: 30_000}), 30_000 * (write5mRate - readRate)},
		"repeated_read":      {rereading(), 2 * 1000 * (write5mRate + later*readRate)},
		"polling":            {polling(), 3 * 100_000 * readRate},
		"":                   {script.Session("s").Arrive(transcript.PartToolDefinitions, "used", 7200, 0).Prompt("p").Call("a", 3000, 0).Tool("x", transcript.BucketMCP, "used", 0), 0},
	}
	for kind, c := range cases {
		for i := range later {
			if kind != "polling" {
				c.script.Call(fmt.Sprint("later", i), c.script.Cached, 0)
			}
		}
		var got []string
		for _, finding := range viewOf(t, c.script).Findings() {
			got = append(got, fmt.Sprint(finding.Kind, finding.Cost))
		}
		want := []string{fmt.Sprint(kind, c.cost)}
		if kind == "" {
			want = nil
		}
		equal(t, "findings", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func rereading() *script.Script {
	s := script.Session("s").Prompt("p").Call("a", 1000, 0)
	for i := range 3 {
		s.Tool(fmt.Sprint("read", i), transcript.BucketRead, ".go", 3000).Tools[i].Target = 42
	}
	return s.Call("b", 4000, 0)
}

func polling() *script.Script {
	s := script.Session("s").Prompt("p").Call("a", 100_000, 0)
	for i := range 3 {
		s.Call(fmt.Sprint("poll", i), 100_000, 0).Tool(fmt.Sprint("wait", i), transcript.BucketWait, "wait", 0)
	}
	return s
}

func TestHeavyInstructionsAreNamedWithTheirSizes(t *testing.T) {
	s := script.Session("s").Arrive(transcript.PartInstructions, "A.md", 36_000, 0).Arrive(transcript.PartInstructions, "B.md", 72_000, 0)
	findings := viewOf(t, s.Prompt("p").Call("a", 31_000, 0)).Findings()
	equal(t, "evidence", fmt.Sprint(findings[0].Labels), "[{B.md 20000} {A.md 10000}]")
}

func TestMissAfterNewInstructions(t *testing.T) {
	s := script.Session("s").Prompt("p").Call("a", 800, 0).Arrive(transcript.PartInstructions, "A.md", 360, 0)
	miss := viewOf(t, s.Billed("b", transcript.Usage{CacheWrite5m: 900})).Cache(analyze.All).Misses.Top[0]
	equal(t, "cause", miss.Cause, "context_changed")
	equal(t, "rewritten", miss.RewrittenTokens, 800)
}

func TestMissAfterARevert(t *testing.T) {
	first := opening("s").Prompt("mistake").Call("c", 9000, 10)
	miss := viewOf(t, first, placed(carriesOn("s", 1, "s", 10).Prompt("better").Call("d", 3130, 1))).Cache(analyze.All).Misses.Top[0]
	equal(t, "cause", miss.Cause, "pause")
	equal(t, "rewritten", miss.RewrittenTokens, 3010)
}

func TestMissAfterClearedResultsIsAChangeOfContext(t *testing.T) {
	s := script.Session("s").Prompt("p").Call("a", 5000, 0).Bash("big", 36000).Call("b", 15000, 0)
	s.Clearings, s.Cached = []transcript.Clearing{{At: s.Here(), Tools: []transcript.Key{script.Key("big")}}}, 0
	misses := viewOf(t, s.Call("c", 5000, 0)).Cache(analyze.All).Misses.List()
	if len(misses) != 1 || misses[0].Cause != "context_changed" {
		t.Errorf("the misses are %+v", misses)
	}
}
