package cmd

import (
	"path/filepath"
	"strings"
	"testing"
)

func unpricedLine(id string) string {
	return strings.Replace(callLine("shop", id, 1), "claude-opus-4-6", "unheard-of", 1)
}

func TestWatchOfAPipeNeverPassesOnWhatItDidNotSee(t *testing.T) {
	t.Parallel()
	priced := callLine("shop", "a", 1)
	for name, c := range map[string]struct {
		input           string
		code, ifAllowed int
	}{
		"priced":            {priced, exitDone, exitDone},
		"unpriced":          {priced + unpricedLine("b"), exitUndecided, exitDone},
		"unpriced and over": {callLine("shop", "a", 9) + unpricedLine("b"), exitNotMet, exitNotMet},
		"damaged":           {priced + "{\"type\":\"assistant\",\"mess\n" + callLine("shop", "b", 1), exitUndecided, exitDone},
		"empty":             {"", exitUndecided, exitUndecided},
	} {
		for flag, want := range map[string]int{"--allow-incomplete=false": c.code, "--allow-incomplete": c.ifAllowed} {
			if got := runConvo(t, Env{Stdin: strings.NewReader(c.input)}, "watch", "-", "--max-cost", "5", flag); got.code != want {
				t.Errorf("%s input with %s gave %+v, want exit %d", name, flag, got, want)
			}
		}
	}
}

func TestWatchStopsOnNewUnpricedUsageOnly(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "shop.jsonl")
	appendTo(t, file, unpricedLine("old"))
	w := startWatch(t, Env{}, "--format", "ndjson", "--max-cost", "5", file)
	appendTo(t, file, callLine("shop", "a", 1))
	w.awaitText(`"id":"a"`)
	w.ends(exitDone)

	w = startWatch(t, Env{}, "--format", "ndjson", "--max-cost", "5", file)
	appendTo(t, file, unpricedLine("new"))
	w.ends(exitUndecided)
}

func TestAnInterruptedWatchIsUndecidedAfterDamage(t *testing.T) {
	t.Parallel()
	file := saveAs(t, "shop.jsonl", callLine("shop", "a", 1))
	w := startWatch(t, Env{}, "--format", "ndjson", "--max-cost", "5", file)
	appendTo(t, file, "{\"type\":\"assistant\",\"mess\n"+callLine("shop", "b", 1))
	w.awaitText(`"event":"warning"`)
	w.interrupt()
	w.ends(exitUndecided)
}
