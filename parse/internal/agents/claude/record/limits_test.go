package record

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/convo/convo/parse/transcript"
)

func TestAReplySaysWhichLimitWasHit(t *testing.T) {
	at := func(text string) transcript.Time {
		moment, _ := time.Parse(time.RFC3339, text)
		return max(0, transcript.Time(moment.UnixMilli()))
	}
	type hit struct {
		name    string
		minutes int
		resets  string
	}
	for said, want := range map[string]hit{
		"You've hit your session limit · resets 1:20am (Europe/Berlin)":       {"claude", 300, "2026-12-31T00:20:00Z"},
		"You've hit your limit · resets 11pm (UTC)":                           {"claude", 300, "2026-12-30T23:00:00Z"},
		"You've hit your limit · resets 7pm (UTC)":                            {"claude", 10080, "2026-12-31T19:00:00Z"},
		"You've hit your weekly limit · resets Jan 2, 3am (America/Toronto)":  {"claude", 10080, "2027-01-02T08:00:00Z"},
		"Opus weekly limit reached ∙ resets Jan 2, 2027 at 3am (UTC)":         {"opus", 10080, "2027-01-02T03:00:00Z"},
		"Claude AI usage limit reached|1798671600":                            {"claude", 300, "2026-12-30T23:00:00Z"},
		"5-hour limit reached ∙ resets 11pm":                                  {"claude", 300, ""},
		"You've hit your limit · resets 11pm":                                 {},
		"You've hit your org's monthly spend limit · resets Jan 1, 1am (UTC)": {},
		"API Error: Rate limit reached":                                       {},
	} {
		got, isHit := LimitHit(said, at("2026-12-30T21:00:00Z"))
		if isHit != (want.name != "") || isHit && (got.Name != want.name || got.WindowMinutes != want.minutes || got.Resets != at(want.resets) || got.UsedPercent != 100) {
			t.Errorf("%q gives %+v, %v", said, got, isHit)
		}
	}
}
