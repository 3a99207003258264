package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The tests' five-hour window opens at 10:00 and resets at 15:00.
const windowResets = 1772377200

func atMinute(minute int) time.Time { return time.Date(2026, 3, 1, 10, minute, 0, 0, time.UTC) }

// callAt returns a call of $1.
func callAt(session string, minute int) string {
	return strings.Replace(callLine(session, fmt.Sprint("msg_", session, minute), 1), "2026-03-01T10:00:00Z", atMinute(minute).Format(time.RFC3339), 1)
}

// A subscriber has a home, and works there in Claude Code with convo as its status line.
type subscriber struct {
	t    *testing.T
	home string
}

func (s subscriber) env(minute int) Env {
	return Env{Home: s.home, Now: func() time.Time { return atMinute(minute) }}
}

func (s subscriber) path(folder, session string) string {
	return filepath.Join(s.home, folder, "projects", "p", session+".jsonl")
}

// work makes a call of $1 each minute, and returns the status line that was drawn after the last.
func (s subscriber) work(folder, session string, minute int, readings ...int) (line string) {
	for i, used := range readings {
		appendTo(s.t, s.path(folder, session), callAt(session, minute+i))
		env := s.env(minute + i)
		env.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"rate_limits":{"five_hour":{"used_percentage":%d,"resets_at":%d}}}`,
			session, s.path(folder, session), used, windowResets))
		line = succeed(s.t, env, "statusline", "--tz", "UTC")
	}
	return line
}

type limitRow struct {
	User, Account, Session string
	Used                   float64 `json:"used_percent"`
	Percent                float64
	Elsewhere              bool
}

func assertLimits(t *testing.T, env Env, args []string, want ...limitRow) {
	t.Helper()
	if got := decodeAnswer[struct{ Rows []limitRow }](t, env, append([]string{"limits"}, args...)...).Rows; !slices.Equal(got, want) {
		t.Errorf("limits %s gives %+v, want %+v", args, got, want)
	}
}

func TestTheStatusLineKeepsTheReadingsThatLimitsSharesOut(t *testing.T) {
	t.Parallel()
	s := subscriber{t, t.TempDir()}
	s.work(".claude", "shop", 0, 0, 2, 4)
	// 40 points went in 40 minutes, so the other 60 take an hour.
	if line := s.work(".claude", "site", 38, 36, 38, 40); !strings.HasSuffix(line, " · 5h 40% (runs out 11:40)\n") {
		t.Errorf("the status line is %q", line)
	}
	shop, site, elsewhere := limitRow{Session: "shop", Percent: 6}, limitRow{Session: "site", Percent: 4}, limitRow{Percent: 30, Elsewhere: true}
	assertLimits(t, s.env(40), []string{"--by", "session"}, shop, site, elsewhere)
	assertLimits(t, s.env(40), []string{"--by", "session", "--project", "site"}, site)
	for _, command := range []string{"limits", "limits --by turn", "blocks"} {
		if out := succeed(t, s.env(40), append(strings.Fields(command), "--tz", "UTC")...); !strings.Contains(out, "40%") || !strings.Contains(out, "runs out 11:40") {
			t.Errorf("%s shows:\n%s", command, out)
		}
	}
	succeed(t, s.env(40), "history", "forget", "--session", "site", "--yes")
	assertLimits(t, s.env(40), nil, limitRow{Used: 4})
}

func TestEachAccountAndUserHasItsOwnLimits(t *testing.T) {
	t.Parallel()
	s := subscriber{t, t.TempDir()}
	appendTo(t, filepath.Join(s.home, ".config", "convo", "config.toml"), "[accounts]\nwork = ['~/.claude-work']\n")
	s.work(".claude", "mine", 0, 0, 2, 4)
	s.work(".claude-work", "theirs", 0, 0, 10)
	if err := os.Remove(s.path(".claude-work", "theirs")); err != nil {
		t.Fatal(err)
	}
	assertLimits(t, s.env(5), nil, limitRow{Used: 4}, limitRow{Account: "work", Used: 10})

	exported, other := filepath.Join(t.TempDir(), "kim.ndjson"), subscriber{t, t.TempDir()}
	succeed(t, s.env(5), "export", "--user", "kim", "-o", exported)
	other.work(".claude", "own", 0, 0, 7)
	appendTo(t, filepath.Join(other.home, ".config", "convo", "config.toml"), fmt.Sprintf("roots = [%q]\n", exported))
	assertLimits(t, other.env(5), nil, limitRow{Used: 7}, limitRow{User: "kim", Used: 4}, limitRow{User: "kim", Account: "work", Used: 10})

	type bill struct {
		Account string
		Cost    float64 `json:"cost_usd"`
	}
	for _, args := range [][]string{nil, {exported}} {
		got := decodeAnswer[struct{ Rows []bill }](t, s.env(5), append([]string{"stats", "--by", "account"}, args...)...).Rows
		if want := []bill{{"", 3}, {"work", 2}}; !slices.Equal(got, want) {
			t.Errorf("with %v the accounts cost %+v", args, got)
		}
	}
}

func TestSavedStreamsAndRefusalsGiveReadings(t *testing.T) {
	t.Parallel()
	env := Env{Now: func() time.Time { return atMinute(5) }}
	event := func(info string) string {
		return fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"rateLimitType":"five_hour","resetsAt":%d,%s},"uuid":"e","session_id":"run"}`+"\n", windowResets, info)
	}
	reply := strings.Replace(callLine("run", "msg_1", 1), "sessionId", "session_id", 1)
	for info, want := range map[string][]limitRow{
		`"status":"allowed"`:                            nil,
		`"status":"allowed_warning","utilization":0.78`: {{Used: 78}},
		`"status":"rejected"`:                           {{Used: 100}},
		`"status":"rejected","utilization":1.01`:        {{Used: 101}},
		fmt.Sprintf(`"status":"allowed","unifiedWindows":{"five_hour":{"utilization":0.2,"resetsAt":%[1]d},"seven_day":{"utilization":0.05,"resetsAt":%[1]d}}`, windowResets): {{Used: 20}, {Used: 5}},
	} {
		assertLimits(t, env, []string{saveAs(t, "run.jsonl", reply+event(info))}, want...)
		assertLimits(t, env, []string{saveAs(t, "run.jsonl", event(info)+reply)}, want...)
	}
	refusal := `{"type":"assistant","uuid":"r","sessionId":"shop","timestamp":"2026-03-01T10:01:00Z","isApiErrorMessage":true,"error":"rate_limit",` +
		`"message":{"role":"assistant","model":"<synthetic>","content":[{"type":"text","text":"You've hit your session limit · resets 3pm (UTC)"}]}}` + "\n"
	assertLimits(t, env, []string{"--by", "session", saveAs(t, "shop.jsonl", callLine("shop", "msg_1", 1)+refusal)},
		limitRow{Session: "shop", Percent: 100}, limitRow{Elsewhere: true})
}

func TestWithoutReadingsLimitsSaysHowToGetThem(t *testing.T) {
	t.Parallel()
	bill := writeBill(t)
	if out := succeed(t, Env{}, "limits", bill); !strings.Contains(out, "convo statusline") || strings.Contains(out, "%") {
		t.Errorf("people read:\n%s", out)
	}
	if got := runConvo(t, Env{}, "limits", "--json", bill); !strings.Contains(got.stderr, "convo statusline") {
		t.Errorf("a program's user is told %q", got.stderr)
	}
	assertLimits(t, Env{}, []string{bill})

	codex := filepath.Join(casesFolder, "codex-multi-turn", "home")
	if both, alone := succeed(t, Env{}, "limits", bill, codex), succeed(t, Env{}, "limits", codex); !strings.Contains(both, "convo statusline") || strings.Contains(alone, "statusline") {
		t.Errorf("beside Claude Code's sessions people read:\n%s\nand without them:\n%s", both, alone)
	}
}

func TestTheStatusLineShowsLimitsThatItCannotKeep(t *testing.T) {
	t.Parallel()
	for limits, want := range map[string]string{
		`"five_hour":{"used_percentage":23.5},"seven_day":{"used_percentage":99.9}`: "cache – · 5h 24% · 7d 99%",
		`"five_hour":{"used_percentage":100,"resets_at":1772377200}`:                "5h 100% (resets 15:00)",
		`"five_hour":{"used_percentage":80,"resets_at":1772000000}`:                 "5h reset",
		`"five_hour":{"used_percentage":"many"},"seven_day":{"used_percentage":-1}`: "cache –",
	} {
		if got := statusLineOf(t, Env{Home: t.TempDir()}, `{"rate_limits":{`+limits+`}}`, "--tz", "UTC"); !strings.HasSuffix(got, want) {
			t.Errorf("with %s the line is %q", limits, got)
		}
	}
}

func TestTheHookWarnsOfThePaceOnceAndPricesAColdCacheInPoints(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "warn_above = 0.1")
	// The readings are in the session's own file, since a hook need not wait for the history.
	for minute, used := range []float64{0, 0.2, 0.4} {
		appendTo(t, r.file, callAt("shop", minute)+fmt.Sprintf(`{"type":"rate_limit_event","session_id":"shop","uuid":"e","timestamp":%q,`+
			`"rate_limit_info":{"rateLimitType":"five_hour","utilization":%g,"resetsAt":%d}}`+"\n", atMinute(minute).Format(time.RFC3339), used, windowResets))
	}
	r.pause = 3 * time.Minute
	// 40 points, spread over a quarter of an hour, leave 22.5 minutes for the other 60.
	r.expect(r.prompt("Go on", "--tz", "UTC"), "message", "5 hours is 40% used", "runs out at 10:25", "resets at 15:00")
	r.expect(r.prompt("Go on"), "nothing")

	// A point costs 5 cents, and 160,000 tokens cost $1 to write to the cache.
	cached := strings.NewReplacer("10:00:00Z", "10:03:00Z", `"input_tokens":5,"output_tokens":39999`, `"cache_creation_input_tokens":160000,"output_tokens":1`)
	appendTo(t, r.file, cached.Replace(callLine("shop", "msg_cached", 1)))
	r.pause = 2 * time.Hour
	r.expect(r.prompt("Go on"), "message", "about $1.00", "about 20.0 points of your limit for 5 hours (40% used)")
}

func TestAWrongDimensionOfLimitsListsItsOwnToo(t *testing.T) {
	if got := runConvo(t, Env{}, "limits", "--by", "turns"); !strings.Contains(got.stderr, "use one of turn, hour") {
		t.Errorf("the error is %q", got.stderr)
	}
}
