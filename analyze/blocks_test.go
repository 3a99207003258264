package analyze_test

import (
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

// callsAt writes a session with a call of a dollar at each of the times.
func callsAt(times ...transcript.Time) *script {
	s := session("a")
	for i, at := range times {
		s.billed(string(rune('a'+i)), transcript.Usage{Output: int64(transcript.Dollar / outputRate)}).last().Time = at
	}
	return s
}

func TestBlocks(t *testing.T) {
	ledger := ledgerOf(t, callsAt(noon+30*minute, noon+150*minute, noon+5*hour-1, noon+5*hour, noon+21*hour, noon+21*hour+30*minute, 0))
	now := noon + 22*hour
	blocks := pick(t, ledger, analyze.Filter{}).Blocks(now)
	if len(blocks) != 4 {
		t.Fatalf("there are %d blocks, want 4", len(blocks))
	}
	for i, want := range []struct {
		start   transcript.Time
		dollars transcript.Money
	}{{noon, 3}, {noon + 5*hour, 1}, {noon + 21*hour, 2}, {0, 1}} {
		equal(t, "start", blocks[i].Start, want.start)
		equal(t, "cost", blocks[i].Cost, want.dollars*transcript.Dollar)
		equal(t, "active", blocks[i].Active, i == 2)
		equal(t, "has a projection", blocks[i].Projected != nil, i == 2)
	}
	equal(t, "the pace of one call", *blocks[1].PerHour, 12*transcript.Dollar)
	equal(t, "the active pace", *blocks[2].PerHour, 2*transcript.Dollar)
	equal(t, "the projection", *blocks[2].Projected, 10*transcript.Dollar)
	equal(t, "active at its end", pick(t, ledger, analyze.Filter{}).Blocks(noon + 26*hour)[2].Active, false)

	cut := pick(t, ledger, analyze.Filter{Since: noon + 2*hour}).Blocks(now)[0]
	equal(t, "the start under a filter", cut.Start, noon)
	equal(t, "the cost under a filter", cut.Cost, 2*transcript.Dollar)
}

func TestAnUnpricedBlockHasNoPace(t *testing.T) {
	s := session("a")
	s.setting.Model = "unheard-of"
	block := viewOf(t, s.call("a", 10, 10)).Blocks(noon + minute)[0]
	if !block.Active || block.PerHour != nil || block.Projected != nil {
		t.Errorf("the block is %+v", block)
	}
}

func TestLimitsAreTheLatestLogged(t *testing.T) {
	older, newer := outputs("a", 1), outputs("b", 1)
	older.Limits = []transcript.Limit{{Name: "short", Time: noon, UsedPercent: 90}, {Name: "long", Time: noon, UsedPercent: 5, WindowMinutes: 120}}
	newer.Limits = []transcript.Limit{{Name: "short", Time: noon + 1, UsedPercent: 10, Resets: noon + hour}}
	ledger := ledgerOf(t, newer, older)
	for now, stale := range map[transcript.Time][2]bool{noon + hour - 1: {}, noon + hour: {false, true}, noon + 2*hour: {true, true}} {
		limits := ledger.Limits(where("project", "another"), now)
		equal(t, "used", [2]float64{limits[0].UsedPercent, limits[1].UsedPercent}, [2]float64{5, 10})
		equal(t, "stale", [2]bool{limits[0].Stale, limits[1].Stale}, stale)
	}
	equal(t, "another agent's", len(ledger.Limits(where("agent", "another"), noon)), 0)
}

func TestAMeterIsNamedByItsLimitAndWindow(t *testing.T) {
	older, newer := outputs("a", 1), outputs("b", 1)
	older.Limits = []transcript.Limit{
		{Name: "primary", Time: noon, UsedPercent: 80, WindowMinutes: 300},
		{Name: "secondary", Time: noon, UsedPercent: 90, WindowMinutes: 10079},
	}
	newer.Limits = []transcript.Limit{
		{Name: newer.Agent, Time: noon + 1, UsedPercent: 93, WindowMinutes: 10080},
		{Name: newer.Agent + "_spark", Time: noon + 1, UsedPercent: 1, WindowMinutes: 300},
	}
	limits := ledgerOf(t, newer, older).Limits(where("project", "any"), noon)
	equal(t, "meters", len(limits), 3)
	equal(t, "used", [3]float64{limits[0].UsedPercent, limits[1].UsedPercent, limits[2].UsedPercent}, [3]float64{80, 93, 1})
}
