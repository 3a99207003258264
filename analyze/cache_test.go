package analyze_test

import (
	"fmt"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestMissesAndTheirCauses(t *testing.T) {
	for cause, between := range map[string]func(*script){
		"pause":           func(s *script) { s.wait(6 * minute) },
		"model_switch":    func(s *script) { s.setting.Model = "two" },
		"context_changed": func(s *script) { s.arrive(transcript.PartToolDefinitions, "", 0, transcript.Changed) },
		"unknown":         func(s *script) { s.wait(4 * minute) },
	} {
		s := opening("s")
		between(s)
		misses := all(viewOf(t, s.billed("c", transcript.Usage{CacheRead: 10, CacheWrite5m: 3100})).Cache().Misses)
		if len(misses) != 1 {
			t.Fatalf("%s gave %d misses", cause, len(misses))
		}
		equal(t, "cause", misses[0].Cause, cause)
		equal(t, "rewritten", misses[0].RewrittenTokens, 3000)
		equal(t, "extra", misses[0].Extra, 3000*(write5mRate-readRate))
	}
}

func TestFirstCallAndCompactionAreNoMisses(t *testing.T) {
	s := opening("s").billed("summarise", transcript.Usage{Input: 3100})
	s.last().Purpose = transcript.PurposeCompaction
	equal(t, "misses", viewOf(t, s.compact(s.Here(), 300).call("c", 2000, 1)).Cache().Misses.Len, 0)
}

func TestBillWithTheOtherLifetime(t *testing.T) {
	short := session("s").prompt("p").call("a", 2000, 0).wait(10*minute).billed("b", transcript.Usage{CacheWrite5m: 2100})
	long := session("s").prompt("p").billed("a", transcript.Usage{CacheWrite1h: 2000}).wait(10*minute).billed("b", transcript.Usage{CacheRead: 2000, CacheWrite1h: 100})
	for _, s := range []*script{short, long} {
		cache := viewOf(t, s).Cache()
		equal(t, "if 5m", *cache.If5m, 4100*write5mRate)
		equal(t, "if uncached", *cache.IfUncached, 4100*inputRate)
		equal(t, "if 1h", *cache.If1h, 2100*write1hRate+2000*readRate)
	}
}

func TestFindings(t *testing.T) {
	// Each script ends in 200 more calls, which read the whole context.
	const later = 200
	cases := map[string]struct {
		script *script
		cost   transcript.Money
	}{
		"oversized_result":   {session("s").prompt("p").call("a", 1000, 0).bash("x", 20_000).call("b", 9000, 0), 8000 * (write5mRate + later*readRate)},
		"unused_mcp":         {session("s").arrive(transcript.PartToolDefinitions, "idle", 7200, 0).prompt("p").call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"unused_skills":      {session("s").arrive(transcript.PartSkills, "idle", 7200, 0).prompt("p").call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"heavy_instructions": {session("s").arrive(transcript.PartInstructions, "RULES.md", 7200, 0).prompt("p").call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"heavy_hooks":        {session("s").arrive(transcript.PartInjected, "hook:start", 7200, 0).prompt("p").call("a", 3000, 0), 2000 * (write5mRate + later*readRate)},
		"cache_misses":       {session("s").prompt("p").call("a", 30_000, 0).billed("b", transcript.Usage{CacheWrite5m: 30_000}), 30_000 * (write5mRate - readRate)},
		"repeated_read":      {rereading(), 2 * 1000 * (write5mRate + later*readRate)},
		"polling":            {polling(), 3 * 100_000 * readRate},
		"":                   {session("s").arrive(transcript.PartToolDefinitions, "used", 7200, 0).prompt("p").call("a", 3000, 0).tool("x", transcript.BucketMCP, "used", 0), 0},
	}
	for kind, c := range cases {
		for i := range later {
			if kind != "polling" {
				c.script.call(fmt.Sprint("later", i), c.script.cached, 0)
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

func rereading() *script {
	s := session("s").prompt("p").call("a", 1000, 0)
	for i := range 3 {
		s.tool(fmt.Sprint("read", i), transcript.BucketRead, ".go", 3000).Tools[i].Target = 42
	}
	return s.call("b", 4000, 0)
}

func polling() *script {
	s := session("s").prompt("p").call("a", 100_000, 0)
	for i := range 3 {
		s.call(fmt.Sprint("poll", i), 100_000, 0).tool(fmt.Sprint("wait", i), transcript.BucketWait, "wait", 0)
	}
	return s
}

func TestHeavyInstructionsAreNamedWithTheirSizes(t *testing.T) {
	s := session("s").arrive(transcript.PartInstructions, "A.md", 36_000, 0).arrive(transcript.PartInstructions, "B.md", 72_000, 0)
	findings := viewOf(t, s.prompt("p").call("a", 31_000, 0)).Findings()
	equal(t, "evidence", fmt.Sprint(findings[0].Labels), "[{B.md 20000} {A.md 10000}]")
}

func TestMissAfterNewInstructions(t *testing.T) {
	s := session("s").prompt("p").call("a", 800, 0).arrive(transcript.PartInstructions, "A.md", 360, 0)
	miss := viewOf(t, s.billed("b", transcript.Usage{CacheWrite5m: 900})).Cache().Misses.At(0)
	equal(t, "cause", miss.Cause, "context_changed")
	equal(t, "rewritten", miss.RewrittenTokens, 800)
}

func TestMissAfterARevert(t *testing.T) {
	first := opening("s").prompt("mistake").call("c", 9000, 10)
	miss := viewOf(t, first, carriesOn("s", 1, "s", 10).prompt("better").call("d", 3130, 1).placed()).Cache().Misses.At(0)
	equal(t, "cause", miss.Cause, "pause")
	equal(t, "rewritten", miss.RewrittenTokens, 3010)
}

func TestMissAfterClearedResultsIsAChangeOfContext(t *testing.T) {
	s := session("s").prompt("p").call("a", 5000, 0).bash("big", 36000).call("b", 15000, 0)
	s.Clearings, s.cached = []transcript.Clearing{{At: s.Here(), Tools: []transcript.Key{key("big")}}}, 0
	misses := all(viewOf(t, s.call("c", 5000, 0)).Cache().Misses)
	if len(misses) != 1 || misses[0].Cause != "context_changed" {
		t.Errorf("the misses are %+v", misses)
	}
}
