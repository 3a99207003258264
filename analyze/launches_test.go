package analyze_test

import (
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

func TestASessionIsLinkedOnlyOnEvidence(t *testing.T) {
	type pair struct{ launcher, review *script.Script }
	for name, c := range map[string]struct {
		after  transcript.Time
		change func(pair)
		linked bool
	}{
		"while it ran":           {after: 30 * second, linked: true},
		"before it":              {after: -2 * second},
		"after it":               {after: 70 * second},
		"in the background":      {70 * second, func(p pair) { p.launcher.Launches[0].Detached = true }, true},
		"long after that":        {hour, func(p pair) { p.launcher.Launches[0].Detached = true }, false},
		"until its notification": {hour, func(p pair) { p.launcher.Launches[0].Ended = noon + 2*hour }, true},
		"after its notification": {hour, func(p pair) { p.launcher.Launches[0].Ended = noon + minute }, false},
		"another program":        {second, func(p pair) { p.launcher.Launches[0].Agent = "third" }, false},
		"a refused command":      {second, func(p pair) { p.launcher.Tools[0].Flags |= transcript.Denied }, false},
		"a colleague's export":   {second, func(p pair) { p.review.Stamp.User = "colleague" }, false},
		"opened by a person":     {30 * second, func(p pair) { p.review.Origin = "interactive" }, false},
	} {
		launcher := output(script.Outputs("launcher", 1).Prompt("review it"), "run", 2).Bash("command", 10)
		launcher.Tools[0].Duration, launcher.Launches = transcript.Millis(int64(minute)), []transcript.Launch{{Agent: "reviewer"}}
		review := script.Session("review")
		review.Agent, review.Now = "reviewer", launcher.Tools[0].Time+c.after-second
		if output(review.Prompt("look"), "reviewing", 4); c.change != nil {
			c.change(pair{launcher, review})
		}
		l := ledgerOf(t, launcher, review)
		by := pick(t, l, where("agent", "reviewer")).Sessions(analyze.All).Top[0].LaunchedBy
		equal(t, name, by != nil && *by == ledger.Launcher{Session: "launcher", Turn: 2}, c.linked)
		detail, err := pick(t, l, analyze.Filter{}).Detail("launcher")
		if err != nil {
			t.Fatal(err)
		}
		equal(t, name+": listed", len(detail.Launched) == 1, c.linked)
		equal(t, name+": the launcher's bill", detail.Session.Cost, 3*outputRate)
	}
}
