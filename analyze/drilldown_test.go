package analyze_test

import (
	"cmp"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

func TestADrilldownHasTheRowsOfTheReports(t *testing.T) {
	o := script.Options(t)
	rapid.Check(t, func(t *rapid.T) {
		l := ledger.New(script.DrawSources(t), o)
		for _, filter := range []analyze.Filter{{}, {Since: noon + 20*hour}, where("bucket", "bash")} {
			v, _ := analyze.Select(l, filter)
			d, results, turns := v.Drill(nil), v.Results(analyze.All, "").List(), v.Turns(analyze.All).List()
			checkFirst(t, d.Results, results, 50)
			for _, groups := range [][]analyze.OpenedGroup{d.Days, d.People, d.Projects, d.PullRequests, d.Models} {
				if got := sum(groups, func(g analyze.OpenedGroup) transcript.Money { return g.Cost }); got != v.Totals().Cost {
					t.Fatalf("groups add up to %d of %d", got, v.Totals().Cost)
				}
				for i := range groups {
					checkSessionsOf(t, &groups[i])
				}
			}
			for _, s := range d.Sessions.Top {
				opened := analyze.Rows[analyze.Turn]{Count: s.TopTurns.Count}
				for _, turn := range s.TopTurns.Top {
					opened.Top = append(opened.Top, &turn.Turn)
					elsewhere := func(r analyze.Result) bool { return r.Session != s.ID || r.Turn != turn.Number }
					checkFirst(t, turn.Results, slices.DeleteFunc(slices.Clone(results), elsewhere), 10)
				}
				checkFirst(t, opened, slices.DeleteFunc(slices.Clone(turns), func(turn analyze.Turn) bool { return turn.Session != s.ID }), 20)
			}
		}
	})
}

func checkFirst[R any](t *rapid.T, got analyze.Rows[R], all []R, top int) {
	want := all[:min(top, len(all))]
	if got.Count != len(all) || !slices.EqualFunc(got.List(), want, func(a, b R) bool { return reflect.DeepEqual(a, b) }) {
		t.Fatalf("the top of %d are\n%+v\nwant those of %d:\n%+v", got.Count, got.List(), len(all), want)
	}
}

func checkSessionsOf(t *rapid.T, g *analyze.OpenedGroup) {
	sessions := g.Sessions.List()
	listed := sum(sessions, func(s analyze.OpenedSession) transcript.Money { return s.Cost })
	inOrder := slices.IsSortedFunc(sessions, func(a, b analyze.OpenedSession) int { return cmp.Compare(b.Cost, a.Cost) })
	if !inOrder || listed > g.Cost || len(sessions) == g.Sessions.Count && listed != g.Cost {
		t.Fatalf("the group %v cost %d, and has the sessions %+v", g.Values, g.Cost, sessions)
	}
}

func TestADrilldownOfTwoPeriodsTakesOnePass(t *testing.T) {
	s := shelve(t, onDay("aa", 0, 100), onDay("bb", 1, 20), onDay("cc", 2, 3))
	now, before := s.view(t, analyze.Filter{Since: noon + 36*hour}), s.view(t, analyze.Filter{Since: noon + 12*hour, Until: noon + 36*hour})
	equal(t, "the change", now.Drill(before).Projects[0].Delta, (3-20)*inputRate)
	now.CompareTools(before)
	equal(t, "reads", s.takeReads(), "[0 1 1]")
}
