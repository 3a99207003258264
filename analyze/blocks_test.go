package analyze_test

import (
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

// callsAt writes a session with a call of a dollar at each of the times.
func callsAt(times ...transcript.Time) *script.Script {
	s := script.Session("a")
	for i, at := range times {
		s.Billed(string(rune('a'+i)), transcript.Usage{Output: int64(transcript.Dollar / outputRate)}).Last().Time = at
	}
	return s
}

func TestBlocks(t *testing.T) {
	l := ledgerOf(t, callsAt(noon+30*minute, noon+150*minute, noon+5*hour-1, noon+5*hour, noon+21*hour, noon+21*hour+30*minute, 0))
	now := noon + 22*hour
	blocks := pick(t, l, analyze.Filter{}).Blocks(now)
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
	equal(t, "active at its end", pick(t, l, analyze.Filter{}).Blocks(noon + 26*hour)[2].Active, false)

	cut := pick(t, l, analyze.Filter{Since: noon + 2*hour}).Blocks(now)[0]
	equal(t, "the start under a filter", cut.Start, noon)
	equal(t, "the cost under a filter", cut.Cost, 2*transcript.Dollar)
}

func TestAnUnpricedBlockHasNoPace(t *testing.T) {
	s := script.Session("a")
	s.Setting.Model = "unheard-of"
	block := viewOf(t, s.Call("a", 10, 10)).Blocks(noon + minute)[0]
	if !block.Active || block.PerHour != nil || block.Projected != nil {
		t.Errorf("the block is %+v", block)
	}
}
