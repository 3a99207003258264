package advice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/analyze/advice"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

func edit[V int64 | string | []string](value V) transcript.Edit {
	return transcript.Edit{File: "settings", Text: fmt.Sprint(value)}
}

func clientWith(settings transcript.Settings) advice.Clients {
	return advice.Clients{"test": {Compaction: transcript.CompactionRule{SummaryTokens: 1000}, Settings: settings}}
}

func argsOf(plan advice.Plan) (args []string) {
	for _, row := range plan.Rows {
		args = append(args, strings.Join(row.Set.Args(), " "))
	}
	return args
}

func TestAdviceIsWhatItsWhatIfGives(t *testing.T) {
	s := growing(40).Wait(10*script.Minute).Prompt("again").Billed("miss", transcript.Usage{CacheWrite5m: 400_100})
	v := viewOf(t, s)
	clients := clientWith(transcript.Settings{CompactAt: edit[int64], CapResults: edit[int64], CacheLifetime: edit[string]})
	plan := advice.Advise(v, advice.Search{Clients: clients})
	if len(plan.Rows) < 3 || !plan.Rows[len(plan.Rows)-1].ChangesWork {
		t.Fatalf("want a compaction, a cap and, last, a fresh start; got %v", argsOf(plan))
	}
	var sum transcript.Money
	for _, row := range append(plan.Rows, plan.Together) {
		replay, err := advice.WhatIf(v, clients, row.Set, "session")
		if err != nil || replay.Saving != row.Saving || row.Saving.Low <= 0 || row.Saving.Likely < v.Totals().Cost/50 {
			t.Errorf("%v: advised %+v, replayed %+v, error %v", row.Set.Args(), row.Saving, replay.Saving, err)
		}
	}
	for _, row := range plan.Rows {
		if !row.ChangesWork {
			sum += row.Saving.Likely
		}
	}
	if together := plan.Together.Saving.Likely; together >= sum || together < plan.Rows[0].Saving.Likely || slices.Contains(plan.Together.Set.Args(), "--fresh-turns") {
		t.Errorf("together %v saves %v, and its rows %v", plan.Together.Set.Args(), together, sum)
	}
}

func TestTheMildestOfNearlyEqualValuesIsAdvised(t *testing.T) {
	// The one result has 100,000 tokens, so a limit of 12,000 saves 88/96 of what one of 4,000 does.
	s := growing(1).Bash("t", 360_000).Call("c1", 110_000, 0)
	plan := advice.Advise(viewOf(t, s), advice.Search{Clients: clientWith(transcript.Settings{CapResults: edit[int64]})})
	if got := argsOf(plan); !slices.Equal(got, []string{"--cap-results 12k"}) || plan.Rows[0].Edit.Text != "12000" || plan.Rows[0].Agent != "test" {
		t.Errorf("got %v in %+v", got, plan.Rows)
	}
}

func TestNoAdviceIsAnAnswer(t *testing.T) {
	every := transcript.Settings{CompactAt: edit[int64], CapResults: edit[int64], CacheLifetime: edit[string]}
	ignored := transcript.Settings{CapResults: func(int64) transcript.Edit { return transcript.Edit{} }}
	for name, c := range map[string]struct {
		script   *script.Script
		settings transcript.Settings
	}{
		// The cap would save 6,000 tokens' writing, $0.0075, beside $0.50 of output.
		"a saving under 2%":        {growing(2).Call("long", 20_000, 100_000), every},
		"a client with no setting": {growing(10), transcript.Settings{}},
		"a value that it ignores":  {growing(10), ignored},
	} {
		plan := advice.Advise(viewOf(t, c.script), advice.Search{Clients: clientWith(c.settings)})
		if len(plan.Rows) > 0 || plan.Together.Saving != (advice.Saving{}) {
			t.Errorf("%s: got %v", name, argsOf(plan))
		}
	}
}

func TestOnlyAServerThatNoSessionUsedIsDropped(t *testing.T) {
	s := script.Session("s").Arrive(transcript.PartToolDefinitions, "crm", 18_000, transcript.Fixed).
		Arrive(transcript.PartToolDefinitions, "wiki", 18_000, transcript.Fixed).Prompt("go").Call("c0", 12_000, 0)
	other := script.Session("other").Wait(10*24*script.Hour).Prompt("look").Call("c1", 2000, 0).Tool("t", transcript.BucketMCP, "wiki", 10)
	plan := advice.Advise(viewOf(t, s, other), advice.Search{Clients: clientWith(transcript.Settings{DropServers: edit[[]string]})})
	if got := argsOf(plan); !slices.Equal(got, []string{"--drop mcp:crm"}) {
		t.Fatalf("got %v", got)
	}
	// The calls lie ten days apart, and a month has 30.4375.
	const saving = 5000 * write
	if row := plan.Rows[0]; row.Saving.Likely != saving || row.Monthly == nil || *row.Monthly != saving*304_375/100_000 {
		t.Errorf("got %+v", row)
	}
}
