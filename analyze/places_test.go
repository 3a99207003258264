package analyze_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

func TestLoggedCauseOfAMissComesBeforeAGuess(t *testing.T) {
	for logged, cause := range map[transcript.MissCause]string{
		transcript.MissUnlogged: "pause", transcript.MissContextChanged: "context_changed", transcript.MissModelChanged: "model_switch",
	} {
		s := opening("s").Wait(6*minute).Billed("c", transcript.Usage{CacheWrite5m: 3100})
		s.Last().Miss = logged
		equal(t, "cause", viewOf(t, s).Cache(analyze.All).Misses.Top[0].Cause, cause)
	}
}

func TestPullRequestTakesItsOwnBranch(t *testing.T) {
	type links = []transcript.PullRequest
	for name, c := range map[string]struct {
		links links
		// want has the calls of pull requests 1 and 2. Branch main has 1 call, a has 2 and b has 4.
		want [2]int
	}{
		"a link that outlives its branch": {links{{Number: 1, Branch: "a"}, {Number: 1, Branch: "b"}}, [2]int{2, 0}},
		"a link before the switch":        {links{{Number: 1, Branch: "a"}, {Number: 2, Branch: "a"}, {Number: 2, Branch: "b"}}, [2]int{2, 4}},
		"one that was only looked at":     {links{{Number: 2, Branch: "a"}, {Number: 1, Branch: "a", Head: true}}, [2]int{2, 0}},
		"a link on the main branch":       {links{{Number: 1, Branch: "main"}, {Number: 1, Branch: "b"}, {Number: 2, Branch: "main"}}, [2]int{4, 0}},
		"one with no free branch":         {links{{Number: 1, Branch: "a"}, {Number: 3, Branch: "a"}, {Number: 3, Branch: "b"}, {Number: 2, Branch: "b", Head: true}}, [2]int{2, 4}},
		"two with only one branch":        {links{{Number: 1, Branch: "a"}, {Number: 2, Branch: "a"}}, [2]int{0, 0}},
		"a checkout":                      {links{{Number: 1, Branch: "a"}, {Number: 1, Branch: "b", Head: true}}, [2]int{4, 0}},
		"two from one branch":             {links{{Number: 1, Branch: "a", Head: true}, {Number: 2, Branch: "a", Head: true}}, [2]int{0, 0}},
	} {
		s := script.Session("s").Prompt("p")
		for i, branch := range []string{"main", "a", "a", "b", "b", "b", "b"} {
			s.Setting.Branch = branch
			s.Call(fmt.Sprint(i), 100, 1)
		}
		s.PullRequests = c.links
		l := ledgerOf(t, s)
		equal(t, name, [2]int{pick(t, l, where("pr", "1")).Totals().Calls, pick(t, l, where("pr", "2")).Totals().Calls}, c.want)
	}
}

func TestLetterCaseSplitsAProjectOnlyOutsideWindows(t *testing.T) {
	var scripts []*script.Script
	for i, cwd := range []string{`C:\Code\Shop`, `c:/code/shop`, `/mnt/c/code/SHOP`, "/home/dev/Till", "/home/dev/till"} {
		id := fmt.Sprint(i)
		s := script.Session(id).Wait(transcript.Time(i+1)*hour).Prompt(id).Call(id, 100, 1)
		s.CWD, scripts = cwd, append(scripts, s)
	}
	var projects []string
	for _, row := range viewOf(t, scripts...).Sessions(analyze.All).Top {
		projects = append(projects, row.Project)
	}
	slices.Sort(projects)
	equal(t, "projects", fmt.Sprint(projects), "[Shop Shop Shop Till till]")
}

func TestReusedIDJoinsCopiesButNotOtherRequests(t *testing.T) {
	relayed := func(id string, prompt int64) *script.Script {
		s := script.Session(id).Prompt(id).Billed("msg_1", transcript.Usage{Input: prompt, Output: 5})
		s.Last().Flags |= transcript.ReusableID
		return s
	}
	v := viewOf(t, relayed("a", 100), relayed("b", 200), relayed("copy-of-a", 100), relayed("copy-of-b", 200))
	equal(t, "input", v.Totals().Tokens.Input, 300)
	calls := v.Calls(analyze.All).List()
	equal(t, "calls", len(calls), 2)
	equal(t, "the first id", min(calls[0].ID, calls[1].ID), "msg_1")
	equal(t, "ids differ", calls[0].ID != calls[1].ID, true)
}

func TestReusedIDIsTrustedOverAnOlderExport(t *testing.T) {
	exported := script.Session("s").Prompt("p").Billed("relay", transcript.Usage{Input: 200, Output: 9})
	read := script.Session("s").Prompt("p").Billed("relay", transcript.Usage{Input: 100, Output: 5})
	read.Last().Flags |= transcript.ReusableID
	equal(t, "input", viewOf(t, exported, read).Totals().Tokens.Input, 100)
	equal(t, "input, in the other order", viewOf(t, read, exported).Totals().Tokens.Input, 100)
}
