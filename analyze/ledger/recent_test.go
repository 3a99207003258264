package ledger

import (
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestOnlyTheGroupsLastUsedAreKept(t *testing.T) {
	outlines := map[rune]*transcript.Outline{'a': {Calls: 400}, 'b': {Calls: 400}, 'c': {Calls: 400}, 'L': {Calls: 5000}}
	recent, built := &recentGroups{room: 1000}, ""
	for _, name := range "abacabLLb" {
		families := recent.families(outlines[name], func(yield func(*Family) bool) {
			built += string(name)
			yield(&Family{Order: int64(name)})
		})
		if len(families) != 1 || families[0].Order != int64(name) {
			t.Errorf("%c has the families %v", name, families)
		}
	}
	// Two small groups fit. So c pushes b out, b pushes c out, and L pushes out all.
	if want := "abcbLb"; built != want {
		t.Errorf("built %s, want %s", built, want)
	}
}
