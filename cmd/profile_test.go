package cmd

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/convo/convo/cmd/internal/testtool"
)

func parseProfile(t *testing.T, env Env, args ...string) *profile.Profile {
	t.Helper()
	p, err := profile.ParseData([]byte(succeed(t, env, args...)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// costByStack names each stack from its root.
func costByStack(p *profile.Profile) map[string]int64 {
	costs := map[string]int64{}
	for _, sample := range p.Sample {
		var names []string
		for _, frame := range slices.Backward(sample.Location) {
			names = append(names, frame.Line[0].Function.Name)
		}
		costs[strings.Join(names, ";")] += sample.Value[0]
	}
	return costs
}

func TestProfileStacks(t *testing.T) {
	// The few tokens of input have stacks of their own, and cost far less than this.
	const cent = 1e7
	for split, leaf := range map[string]string{"activity": "msg;msg prompt", "context": "output"} {
		got := costByStack(parseProfile(t, Env{}, "profile", "--project", "shop", "--split", split, writeBill(t)))
		maps.DeleteFunc(got, func(_ string, cost int64) bool { return cost < cent })
		want := map[string]int64{"project shop;session aaaaaaaa-1111;" + leaf: 500, "project shop;session bbbbbbbb-3333;" + leaf: 200}
		if !maps.EqualFunc(got, want, func(cost, cents int64) bool { return (cost+cent/2)/cent == cents }) {
			t.Errorf("by %s: got %v, want %v", split, got, want)
		}
	}
	stacks := slices.Collect(maps.Keys(costByStack(parseProfile(t, Env{}, "profile", "--demo"))))
	if !slices.ContainsFunc(stacks, func(stack string) bool { return strings.HasSuffix(stack, ";subagent Explore;read;read .go") }) {
		t.Errorf("no subagent reads Go in %q", stacks)
	}
}

func TestProfileAddsUpToTheBill(t *testing.T) {
	t.Parallel()
	inEveryCase(t, func(t *testing.T, c *recordedCase) {
		totals := decodeAnswer[struct {
			Totals struct {
				Cost   float64 `json:"cost_usd"`
				Tokens struct{ Total int64 }
			}
		}](t, c.env, c.args("daily")...).Totals
		for _, split := range []string{"activity", "context"} {
			var cost, tokens int64
			for _, sample := range parseProfile(t, c.env, c.args("profile --split "+split)...).Sample {
				cost, tokens = cost+sample.Value[0], tokens+sample.Value[1]
			}
			if cost != nanos(totals.Cost) || tokens != totals.Tokens.Total {
				t.Errorf("by %s: %d nanodollars and %d tokens, want %+v", split, cost, tokens, totals)
			}
		}
	})
}

func TestProfileInPprof(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "cost.pb.gz")
	succeed(t, Env{StdoutIsTerminal: true}, "profile", "-o", path, writeExchanges(t,
		exchange{session: "a", project: "shop", time: "2026-12-01T10:00:00Z", prompt: "Hi", cents: 1500},
		exchange{session: "c", project: "a::b<int>(x)\x1b[2J", time: "2026-12-01T10:00:00Z", prompt: "Hi", cents: 1600}))
	// This is "go tool pprof", except that it is built with GOFLAGS, and so from what is compiled already.
	top, err := exec.CommandContext(t.Context(), testtool.Find(t, "go"), "run", "cmd/pprof", "-top", path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, top)
	}
	for _, want := range []string{"Bill: $31.00", "100% of 31000000000nanodollars total", "project a::b<int>(x)\uFFFD[2J"} {
		if !strings.Contains(string(top), want) {
			t.Errorf("pprof does not say %q:\n%s", want, top)
		}
	}
}

func TestProfileIsNotForATerminal(t *testing.T) {
	if got := runConvo(t, Env{StdoutIsTerminal: true}, "profile", "--demo"); got.code != exitUsage || got.stdout != "" || !strings.Contains(got.stderr, "-o") {
		t.Errorf("got %+v", got)
	}
}
