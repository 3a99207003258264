package cmd

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/transcript"
)

var exhaustive = flag.Bool("exhaustive", false, "run every report on every case, where cases would take turns")

// A rota spreads a list of commands over several sources, as running each on each takes minutes.
// Sources in the places 0 to size-1 run every command between them.
type rota struct{ place, size int }

// share returns the commands that fall to this place, of which there is at least one.
func (r rota) share(commands ...string) (own []string) {
	size := min(r.size, len(commands))
	for i, command := range commands {
		if *exhaustive || i%size == r.place%size {
			own = append(own, command)
		}
	}
	return own
}

// rotaOf returns a case's place among the cases of its agent, so that every agent meets every command.
func rotaOf(name string, names []string) rota {
	const largest = 4
	agent, _, _ := strings.Cut(name, "-")
	own := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !strings.HasPrefix(other+"-", agent+"-") })
	return rota{place: slices.Index(own, name), size: min(len(own), largest)}
}

// A recordedCase is a case's expect.json, and a copy of its home.
type recordedCase struct {
	Args    []string       `json:"args"`
	Totals  map[string]any `json:"totals"`
	ByModel map[string]any `json:"by_model"`

	env  Env
	rota rota
}

func openCase(t *testing.T, folder string) *recordedCase {
	t.Helper()
	c := &recordedCase{env: Env{Home: t.TempDir(), OS: "linux"}}
	expect, err := os.ReadFile(filepath.Join(folder, "expect.json"))
	if err == nil {
		err = json.Unmarshal(expect, c)
	}
	if err == nil {
		err = os.CopyFS(c.env.Home, os.DirFS(filepath.Join(folder, "home")))
	}
	if err != nil {
		t.Fatal(err)
	}
	c.Args = append(c.Args, "--no-history")
	savedLog := filepath.Join(c.env.Home, "run.jsonl")
	if _, err := os.Stat(savedLog); err == nil {
		c.Args = append(c.Args, savedLog)
	}
	return c
}

func (c *recordedCase) args(command string) []string {
	return slices.Concat(strings.Fields(command), c.Args)
}

// inEveryCase runs a check on each recorded case, side by side.
func inEveryCase(t *testing.T, check func(*testing.T, *recordedCase)) {
	t.Helper()
	expectations, err := filepath.Glob(filepath.Join(casesFolder, "*", "expect.json"))
	if err != nil || len(expectations) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	var names []string
	for _, path := range expectations {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := openCase(t, filepath.Join(casesFolder, name))
			c.rota = rotaOf(name, names)
			check(t, c)
		})
	}
}

func TestEveryCase(t *testing.T) {
	t.Parallel()
	inEveryCase(t, func(t *testing.T, c *recordedCase) {
		c.checkTotals(t)
		c.checkSums(t, splitsOfTheBill...)
		c.checkCounts(t)
	})
}

func (c *recordedCase) checkTotals(t *testing.T) {
	answer := decodeAnswer[struct {
		Totals map[string]any
		Rows   []struct {
			Model  string
			Tokens map[string]any
		}
	}](t, c.env, c.args("stats --by model")...)
	byModel := map[string]any{}
	for _, row := range answer.Rows {
		byModel[row.Model] = row.Tokens
	}
	checkStated(t, "totals", c.Totals, answer.Totals)
	checkStated(t, "by_model", c.ByModel, byModel)
}

// checkStated compares only what want states. Expected costs are rounded, so they may be off by a millionth.
func checkStated(t *testing.T, name string, want, got any) {
	t.Helper()
	if members, isObject := want.(map[string]any); isObject {
		object, _ := got.(map[string]any)
		for key, member := range members {
			checkStated(t, name+"."+key, member, object[key])
		}
		return
	}
	wanted, _ := want.(float64)
	if number, isNumber := got.(float64); isNumber && strings.HasSuffix(name, "_usd") && math.Abs(number-wanted) <= 1e-6 {
		return
	}
	if got != want {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

type costed struct {
	Cost transcript.Money `json:"cost_usd"`
}

var splitsOfTheBill = []string{"sessions", "turns", "calls", "tools", "context", "daily", "stats --by project,bucket"}

func (c *recordedCase) checkSums(t *testing.T, commands ...string) {
	for _, command := range commands {
		answer := decodeAnswer[struct {
			Totals costed
			Rows   []costed
		}](t, c.env, c.args(command)...)
		var sum transcript.Money
		for _, row := range answer.Rows {
			sum += row.Cost
		}
		if sum != answer.Totals.Cost {
			t.Errorf("the rows of %s add up to %v, and the bill is %v", command, sum, answer.Totals.Cost)
		}
	}
}

func (c *recordedCase) checkCounts(t *testing.T) {
	for command, total := range map[string]string{"results": "tool_calls", "subagents": "subagents", "compactions": "compactions"} {
		want, stated := c.Totals[total]
		if !stated {
			continue
		}
		if got := len(decodeAnswer[struct{ Rows []costed }](t, c.env, c.args(command)...).Rows); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s has %d rows, want %v", command, got, want)
		}
	}
}
