package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// Keys are stored, so they are held to MurmurHash3's published values.
func TestKeyIsMurmurHash3(t *testing.T) {
	for id, want := range map[string]transcript.Key{
		"hello": {Hi: 0xcbd8a7b341bd9b02, Lo: 0x5b1e906a48ae1d19},
		"The quick brown fox jumps over the lazy dog": {Hi: 0xe34bbc7bbc071b6c, Lo: 0x7a433ca9c49a9347},
	} {
		if got := transcript.KeyOf([]byte(id)); got != want {
			t.Errorf("KeyOf(%q) = %x, want %x", id, got, want)
		}
	}
}

func TestMoneyIsAPlainDecimal(t *testing.T) {
	for text, amount := range map[string]transcript.Money{"0": 0, "0.1151748": 115_174_800, "-3.000000001": -3_000_000_001, "120": 120 * transcript.Dollar} {
		var read transcript.Money
		if err := read.UnmarshalJSON([]byte(text)); err != nil || read != amount || amount.String() != text {
			t.Errorf("%s was read as %d (%v), and %d written as %s", text, read, err, amount, amount)
		}
	}
	var dusty transcript.Money
	if err := dusty.UnmarshalJSON([]byte("0.18705000000000002")); err != nil || dusty != 187_050_000 {
		t.Errorf("dust was read as %d (%v)", dusty, err)
	}
	for _, bad := range []string{"1e999999999", "1e10", `"1"`, "NaN"} {
		if err := dusty.UnmarshalJSON([]byte(bad)); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestPoolKeepsStringsAcrossPagesAndStorage(t *testing.T) {
	var pool transcript.Pool[transcript.Text]
	texts := map[transcript.Text]string{0: ""}
	for i := range 3000 {
		text := fmt.Sprint(i, strings.Repeat("x", i%200))
		texts[pool.Add([]byte(text))] = text
	}
	stored := transcript.StoredPool[transcript.Text](pool.Pages(), pool.Page)
	texts[stored.Add([]byte("added later"))] = "added later"
	for ref, want := range texts {
		if got := stored.Get(ref); got != want {
			t.Fatalf("Get(%d) = %q, want %q", ref, got, want)
		}
	}
}

func TestProjectFoldsWorktrees(t *testing.T) {
	for cwd, want := range map[string]string{
		"/home/dev/shop":                          "shop",
		`C:\Users\dev\shop\`:                      "shop",
		"/home/dev/shop/.tool/worktrees/fix/api":  "shop",
		"/home/dev/shop/.worktrees/fix":           "shop",
		"/home/dev/shop.worktrees/fix":            "shop",
		"/Users/dev/.tool/worktrees/1a2b/billing": "billing",
		"/home/dev/shop-worktrees/fix/api":        "shop",
		"/home/dev/shop/worktrees/shop-fix":       "shop",
		"/home/dev/.cursor/worktrees/shop/abc":    "shop",
		// Worktree managers keep the worktrees of all repositories in one folder.
		"/Users/dev/conductor/workspaces/shop/oslo/api":              "shop",
		"/Users/dev/shop/.conductor/oslo":                            "shop",
		"/Users/dev/.superset/worktrees/shop/fix":                    "shop",
		"/Users/dev/.codex/worktrees/face/shop/api":                  "shop",
		"/Users/dev/.claude-worktrees/shop/calm-owl":                 "shop",
		"/home/dev/.worktrees/shop/fix":                              "shop",
		"/home/dev/shop__worktrees/fix":                              "shop",
		"/var/tmp/vibe-kanban/worktrees/3f2a-fix-cart/shop":          "shop",
		"/home/dev/.config/tool/worktrees/github.com/acme/shop/pr-7": "shop",
		`c:\users\dev\.superset\Worktrees\shop\fix`:                  "shop",
		"/workspaces/shop/api":                                       "api",
		// Nothing in these names a repository.
		"/home/dev/code/worktrees/fix":  "fix",
		"/home/dev/worktrees/dev-fix":   "dev-fix",
		"/home/dev/.worktrees/fix":      "fix",
		"/home/dev/git-worktrees/fix":   "fix",
		"/home/dev/.tool-worktrees/fix": "fix",
		"/":                             "/",
	} {
		if got := (&transcript.Thread{CWD: cwd}).Project(); got != want {
			t.Errorf("the project of %s is %q, want %q", cwd, got, want)
		}
	}
}

func TestLongPauseIsNoWorkUnlessAToolRuns(t *testing.T) {
	const minute = 60_000
	turn := transcript.Turn{Start: minute, End: minute}
	turn.Extend(11*minute, true)
	turn.Extend(16*minute, false)
	turn.Extend(23*minute, false)
	if turn.Paused != 7*minute || turn.End != 23*minute {
		t.Errorf("the turn is %+v", turn)
	}
}
