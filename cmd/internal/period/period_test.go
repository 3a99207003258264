package period_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/convo/convo/cmd/internal/period"
)

func parse(t *testing.T, text, zoneName string) period.Period {
	t.Helper()
	zone, err := period.Zone(zoneName, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	p, err := period.Parse(text, time.Date(2026, 3, 9, 19, 0, 0, 0, time.UTC).In(zone))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestParse(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		text, zone, start string
		length            time.Duration
	}{
		{"2026-12-24", "UTC", "2026-12-24T00:00:00Z", day},
		{"20261224", "+05:30", "2026-12-24T00:00:00+05:30", day},
		{"2028-02", "local", "2028-02-01T00:00:00Z", 29 * day},
		{"2026-12-24t10:00:00+01:00", "UTC", "2026-12-24T09:00:00Z", time.Millisecond},
		{"today", "Asia/Tokyo", "2026-03-10T00:00:00+09:00", day},
		{"yesterday", "America/Los_Angeles", "2026-03-08T00:00:00-08:00", 23 * time.Hour},
		{"7d", "America/Los_Angeles", "2026-03-02T12:00:00-08:00", time.Millisecond},
		{"48h", "America/Los_Angeles", "2026-03-07T11:00:00-08:00", time.Millisecond},
		// These days have no midnight, and two.
		{"2026-09-06", "America/Santiago", "2026-09-06T01:00:00-03:00", 23 * time.Hour},
		{"2026-03-29", "Asia/Beirut", "2026-03-29T01:00:00+03:00", 23 * time.Hour},
		{"2026-11-01", "America/Havana", "2026-11-01T00:00:00-04:00", 25 * time.Hour},
		{"2020-10-30", "Asia/Amman", "2020-10-30T00:00:00+03:00", 25 * time.Hour},
	} {
		p := parse(t, c.text, c.zone)
		if start, length := p.Start.Format(time.RFC3339), p.End.Sub(p.Start); start != c.start || length != c.length {
			t.Errorf("%s in %s is %v from %s, want %v from %s", c.text, c.zone, length, start, c.length, c.start)
		}
	}
}

func TestParseRefusesAllElse(t *testing.T) {
	for _, text := range []string{"", "2026", "2026-02-30", "2026-13", "2026-1-2", "24/12/2026", "2026-12-24 10:00", "7", "d", "-7d", "+7d", "1.5h", "2y", "99999999999h", "tomorrow"} {
		if p, err := period.Parse(text, time.Now()); err == nil {
			t.Errorf("%q is taken as %v", text, p)
		}
	}
}

func TestPrevious(t *testing.T) {
	const zone = "America/Los_Angeles"
	if got, want := parse(t, "2026-03-09", zone).Previous(), parse(t, "2026-03-08", zone); !got.Start.Equal(want.Start) || !got.End.Equal(want.End) {
		t.Errorf("before a day comes %v, want the short day %v", got, want)
	}
	start := time.Date(2026, 12, 24, 10, 0, 0, 0, time.UTC)
	if got := (period.Period{Start: start, End: start.Add(3 * time.Hour)}).Previous(); got.Start.Hour() != 7 || !got.End.Equal(start) {
		t.Errorf("before three hours comes %v", got)
	}
}

func TestBeforeWholeMonthsComeWholeMonths(t *testing.T) {
	const zone = "Europe/Berlin"
	for _, c := range []struct{ since, until, want string }{
		{"2026-02", "2026-02", "2026-01-01"},
		{"2026-03", "2026-03", "2026-02-01"},
		{"2026-04-01", "2026-04-30", "2026-03-01"},
		{"2026-01", "2026-03", "2025-10-01"},
		{"2025-12", "2026-01", "2025-10-01"},
		{"2026-04-01", "2026-04-10", "2026-03-22"},
	} {
		p := period.Period{Start: parse(t, c.since, zone).Start, End: parse(t, c.until, zone).End}
		if got := p.Previous(); !got.Start.Equal(parse(t, c.want, zone).Start) || !got.End.Equal(p.Start) {
			t.Errorf("before %s to %s comes %v, want a start on %s", c.since, c.until, got, c.want)
		}
	}
}

func TestLocalZone(t *testing.T) {
	system := time.FixedZone("system", 2*3600)
	for _, c := range []struct{ tz, january, july string }{
		{"", "+02:00", "+02:00"},
		{":/etc/localtime", "+02:00", "+02:00"},
		{":Asia/Tokyo", "+09:00", "+09:00"},
		{"JST-9", "+09:00", "+09:00"},
		{"UTC0", "+00:00", "+00:00"},
		{"UTC+3", "-03:00", "-03:00"},
		{"<+0545>-5:45", "+05:45", "+05:45"},
		{"CET-1CEST,M3.5.0,M10.5.0/3", "+01:00", "+02:00"},
		{"AEST-10AEDT,M10.1.0,M4.1.0/3", "+11:00", "+10:00"},
	} {
		zone, err := period.LocalZone(c.tz, system)
		if err != nil {
			t.Errorf("TZ=%s: %v", c.tz, err)
			continue
		}
		offset := func(month time.Month) string { return time.Date(2026, month, 15, 0, 0, 0, 0, zone).Format("-07:00") }
		if january, july := offset(time.January), offset(time.July); january != c.january || july != c.july {
			t.Errorf("TZ=%s is %s in January and %s in July, want %s and %s", c.tz, january, july, c.january, c.july)
		}
	}
	for _, tz := range []string{"JST", "Europe/Berln", "Etc/GMT+15", "CET-1CEST,M3.5.0", "/no/such/zone"} {
		if zone, err := period.LocalZone(tz, system); err == nil {
			t.Errorf("TZ=%s is taken as %v", tz, zone)
		}
	}
}

func TestARuleShortensTheDayOnWhichSummerTimeBegins(t *testing.T) {
	zone, err := period.LocalZone("CET-1CEST,M3.5.0,M10.5.0/3", time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	if day, err := period.Parse("2026-03-29", time.Time{}.In(zone)); err != nil || day.End.Sub(day.Start) != 23*time.Hour {
		t.Errorf("the day is %v (%v), want 23 hours", day, err)
	}
}
