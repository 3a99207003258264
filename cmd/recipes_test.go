package cmd

import (
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"github.com/convo/convo/cmd/internal/sample"
	"github.com/convo/convo/cmd/internal/testtool"
	"github.com/convo/convo/parse/transcript"
)

var recipe = regexp.MustCompile("(?s)\n### ([^\n]+)\n\n```sh\n(.*?)```")

type discard struct{ io.Writer }

func (discard) Close() error { return nil }

func TestRecipes(t *testing.T) {
	t.Parallel()
	jq := testtool.Find(t, "jq")
	bill, err := sample.Demo(func(string) (io.WriteCloser, error) { return discard{io.Discard}, nil })
	if err != nil {
		t.Fatal(err)
	}
	checks, recipes := recipeChecks(&bill.Totals), recipe.FindAllStringSubmatch(readText(t, filepath.Join(docsFolder, "json.md")), -1)
	if len(recipes) != len(checks) {
		t.Errorf("the page has %d recipes, and there are %d checks", len(recipes), len(checks))
	}
	for _, found := range recipes {
		t.Run(found[1], func(t *testing.T) {
			t.Parallel()
			pipeline, check := shellCommands(t, found[2]), checks[found[1]]
			if check == nil || len(pipeline) != 2 || pipeline[0][0] != "convo" || pipeline[1][0] != "jq" {
				t.Fatalf("want convo piped into jq, and a check of that; got %q", pipeline)
			}
			filter := exec.CommandContext(t.Context(), jq, pipeline[1][1:]...)
			filter.Stdin = strings.NewReader(succeed(t, Env{}, pipeline[0][1:]...))
			filter.Env = append(filter.Environ(), "HOME="+t.TempDir()) // jq would read definitions from ~/.jq.
			out, err := filter.CombinedOutput()
			if err != nil || !check(strings.TrimSpace(string(out))) {
				t.Errorf("wrong answer (%v):\n%s", err, out)
			}
		})
	}
}

// recipeChecks judges each recipe's output by the demo's own bill, or by the script that it plays.
func recipeChecks(bill *sample.Totals) map[string]func(out string) bool {
	dollars, tokens := float64(bill.Cost)/float64(transcript.Dollar), bill.Tokens
	prompt := tokens.Input + tokens.CacheRead + tokens.CacheWrite5m + tokens.CacheWrite1h
	return map[string]func(string) bool{
		"The whole bill":            near(dollars, 1e-9),
		"The mean cost of a turn":   near(dollars/float64(bill.Turns), 0.005),
		"The most expensive prompt": reads("Find out why the worker drops invoices"),
		"What each pull request cost": firstWordsAre(
			"billing#418", "billing#423", "platform#96", "storefront#1207", "storefront#1215"),
		"Each project's share of the bill, in percent":     membersAddUpTo(100, 2),
		"The share of the prompt that came from the cache": near(float64(tokens.CacheRead)/float64(prompt), 1e-9),
		"Tool results of over 100 kB":                      reads("214000\tkubectl logs worker --since=24h"),
		"Failed tool calls, by tool":                       membersAddUpTo(float64(bill.ToolErrors), 0),
		"Prompts that came after the cache had expired":    firstWordsAre("140", "50", "71", "82", "95"),
		"What a session's subagents answered":              reads("Plan: Create it from the latest snapshot, then move the reporting user."),
		"Stop a script unless the bill is exact":           reads("true"),
	}
}

func reads(want string) func(string) bool { return func(out string) bool { return out == want } }

func near(want, within float64) func(string) bool {
	return func(out string) bool {
		got, err := strconv.ParseFloat(out, 64)
		return err == nil && math.Abs(got-want) <= within
	}
}

func membersAddUpTo(want, within float64) func(string) bool {
	return func(out string) bool {
		var members map[string]float64
		err, sum := json.Unmarshal([]byte(out), &members), 0.0
		for _, member := range members {
			sum += member
		}
		return err == nil && math.Abs(sum-want) <= within
	}
}

// firstWordsAre wants lines that begin with the words, which are sorted, in any order.
func firstWordsAre(want ...string) func(string) bool {
	return func(out string) bool {
		var got []string
		for line := range strings.Lines(out) {
			word, _, _ := strings.Cut(line, " ")
			got = append(got, word)
		}
		slices.Sort(got)
		return slices.Equal(got, want)
	}
}
