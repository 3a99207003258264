package cmd

import (
	"path/filepath"
	"strings"
	"testing"
)

// cursorExport has a run of 100 input tokens for each row, which is a date and, after a semicolon, maybe a user.
func cursorExport(rows ...string) string {
	text := "Date,User,Model,Input (w/ Cache Write),Input (w/o Cache Write),Cache Read,Output Tokens,Cost\n"
	for _, row := range rows {
		date, user, _ := strings.Cut(row, ";")
		text += date + "," + user + ",gpt-5,0,100,0,5,0.01\n"
	}
	return text
}

func TestACursorRowCountsOnceWhicheverWayItsTimeWasRounded(t *testing.T) {
	t.Parallel()
	const exact, roundedUp = "2026-06-13T16:06:59.500Z", "2026-06-13 16:07:00"
	for name, test := range map[string]struct {
		files [][]string
		runs  int
	}{
		"rounded up":         {[][]string{{exact}, {roundedUp}}, 1},
		"shown in minutes":   {[][]string{{exact}, {"2026-06-13 16:07"}}, 1},
		"both ways":          {[][]string{{exact}, {roundedUp}, {"2026-06-13 16:06:59"}, {"2026-06-13 16:06"}}, 1},
		"across midnight":    {[][]string{{"2026-06-13T23:59:59.900Z"}, {"2026-06-14 00:00:00"}}, 1},
		"in a team's export": {[][]string{{exact}, {roundedUp + ";a@example.com"}}, 1},
		// 0.6715 of a day is 16:06:57.6.
		"as a number of days":       {[][]string{{"2026-06-13T16:07:01.250Z"}, {"46186.6715"}}, 1},
		"beside a run just like it": {[][]string{{exact, "2026-06-13T16:07:10.100Z"}, {roundedUp, "2026-06-13 16:07:10"}}, 2},
		"two runs in one file":      {[][]string{{exact, roundedUp}, {exact}}, 2},
		"two exact times":           {[][]string{{exact}, {"2026-06-13T16:07:00.100Z"}}, 2},
		"two users":                 {[][]string{{"2026-06-13 16:06:59;a@example.com", roundedUp + ";b@example.com"}}, 2},
		"too early to round up":     {[][]string{{"2026-06-13T16:06:40.500Z"}, {roundedUp}}, 2},
	} {
		env, folder := Env{Home: t.TempDir(), OS: "linux"}, t.TempDir()
		for i, rows := range test.files {
			placeFile(t, filepath.Join(folder, string(rune('a'+i))+".csv"), cursorExport(rows...))
		}
		exported := saveAs(t, "export.ndjson", succeed(t, env, "export", folder))
		for _, path := range []string{folder, exported} {
			got := decodeAnswer[struct {
				Totals struct {
					Turns  int
					Tokens struct{ Input int }
				}
			}](t, env, "stats", path).Totals
			if got.Turns != test.runs || got.Tokens.Input != 100*test.runs {
				t.Errorf("%s, in %s: got %+v, want %d runs", name, filepath.Base(path), got, test.runs)
			}
		}
	}
}

func TestACursorExportThatIsSavedOverCountsOnceInTheHistory(t *testing.T) {
	t.Parallel()
	env := Env{Home: t.TempDir(), OS: "linux"}
	placeFile(t, filepath.Join(env.Home, ".config", "convo", "config.toml"), `roots = ["~/usage.csv"]`)
	for _, date := range []string{"2026-06-13T16:06:59.500Z", "2026-06-13 16:07:00"} {
		placeFile(t, filepath.Join(env.Home, "usage.csv"), cursorExport(date))
		assertTotals(t, date, env, "1/100/0")
	}
}
