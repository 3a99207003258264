package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/convo/convo/cmd/internal/sample"
)

const megabyte = 1_000_000

func (b *bench) many(ctx context.Context) error {
	return b.transcripts(ctx, "Many sessions", sample.ManySessions)
}

func (b *bench) single(ctx context.Context) error {
	return b.transcripts(ctx, "One session", sample.OneSession)
}

// transcripts times a first run, which builds the history, a next run, which reads it, and a run
// that asks only for the latest day, which should not grow with the history.
func (b *bench) transcripts(ctx context.Context, title string, write func(sample.Create, int64) (sample.Bill, error)) error {
	home := b.homes()
	want, err := write(sample.Under(home), b.megabytes*megabyte)
	if err != nil {
		return err
	}
	trials := append(b.firstAndNext(home, &want.Totals), &trial{
		name: "latest day", home: home, wantDay: &want.Latest,
		argv: []string{b.convo, "stats", "--json", "--tz", "UTC", "--since", want.Latest.Date},
	})
	if b.ccusage != "" {
		trials = append(trials, &trial{name: "ccusage", home: home, argv: []string{b.ccusage, "daily", "--offline", "--json"}})
	}
	if err := b.alternate(ctx, trials); err != nil {
		return err
	}
	fmt.Fprintf(b.out, "\n%s: %d MB, %d calls\n", title, b.megabytes, want.Calls)
	if b.ccusage == "" {
		return b.print(trials, "", nil)
	}
	peer := trials[len(trials)-1].median()
	return b.print(trials, "speed-up", func(i int) float64 { return peer.wall / trials[i].median().wall })
}

func (b *bench) firstAndNext(home string, want *sample.Totals) []*trial {
	stats := []string{b.convo, "stats", "--json"}
	return []*trial{
		{name: "first run", home: home, argv: stats, want: want, before: func() error { return os.RemoveAll(b.history()) }},
		{name: "next run", home: home, argv: stats, want: want},
	}
}

// reports times the reports that do more than sum, beside a stats that reads every family as they do.
func (b *bench) reports(ctx context.Context) error {
	home := b.homes()
	want, err := sample.ManySessions(sample.Under(home), b.megabytes*megabyte)
	if err != nil {
		return err
	}
	// A filter keeps the overview from using its stored sums, even one that picks every call.
	trials := append(b.firstAndNext(home, &want.Totals), &trial{
		name: "stats, no stored sums", home: home, want: &want.Totals, argv: []string{b.convo, "stats", "--json", "--since", "2000-01-01"},
	})
	for _, args := range [][]string{
		{"whatif", "--compact-at", "100k", "--cap-results", "2k", "--cache-ttl", "1h"},
		{"advise"},
		{"limits"},
		{"search", "cache"},
	} {
		trials = append(trials, &trial{name: args[0], home: home, want: &want.Totals, argv: slices.Concat([]string{b.convo}, args, []string{"--json"})})
	}
	// A forecast's totals are those of one month, so they are not the bill's.
	trials = append(trials, &trial{name: "forecast", home: home, argv: []string{b.convo, "forecast", "--json", "--tz", "UTC", "--until", want.Latest.Date}})
	if err := b.alternate(ctx, trials); err != nil {
		return err
	}
	fmt.Fprintf(b.out, "\nOther reports: %d MB, %d calls\n", b.megabytes, want.Calls)
	return b.print(trials, "times no stored sums", func(i int) float64 { return trials[i].median().wall / trials[2].median().wall })
}

// database also times a run after one new message, which should read only that session again.
func (b *bench) database(ctx context.Context) error {
	home := b.homes()
	db, err := sample.NewDatabase(home, b.calls)
	if err != nil {
		return err
	}
	want := db.Totals()
	title := fmt.Sprintf("\nAn opencode database: %d sessions, %d calls\n", want.Sessions, want.Calls)
	trials := b.firstAndNext(home, &want)
	grown := *trials[1]
	grown.name, grown.before = "after a new message", func() error {
		err := db.Grow()
		want = db.Totals()
		return err
	}
	trials = append(trials, &grown)
	if err := b.alternate(ctx, trials); err != nil {
		return err
	}
	fmt.Fprint(b.out, title)
	return b.print(trials, "", nil)
}

// growth shows that reports take time in proportion to a session's calls, not to their square.
func (b *bench) growth(ctx context.Context) error {
	var homes [2]string
	var wants [2]sample.Bill
	for i, bytes := range []int64{b.megabytes * megabyte / 10, b.megabytes * megabyte} {
		var err error
		homes[i] = filepath.Join(b.homes(), fmt.Sprint(bytes))
		if wants[i], err = sample.OneSession(sample.Under(homes[i]), bytes); err != nil {
			return err
		}
	}
	var trials []*trial
	for _, report := range []string{"stats", "turns", "context", "results", "cache"} {
		for i, home := range homes {
			trials = append(trials, &trial{
				name: fmt.Sprintf("%s, %d calls", report, wants[i].Calls), home: home, want: &wants[i].Totals,
				argv: []string{b.convo, report, "--json", "--top", "20", "--no-history"},
			})
		}
	}
	if err := b.alternate(ctx, trials); err != nil {
		return err
	}
	fmt.Fprintf(b.out, "\nOne session, and one with %.1fx its calls\n", float64(wants[1].Calls)/float64(wants[0].Calls))
	return b.print(trials, "CPU growth", func(i int) float64 { return trials[i].median().cpu / trials[i-i%2].median().cpu })
}

// print writes a row for each trial. Where ratio is not nil, it gives a last column.
func (b *bench) print(trials []*trial, heading string, ratio func(trial int) float64) error {
	table := tabwriter.NewWriter(b.out, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\twall s\tCPU s\tpeak MiB\t%s\t\n", heading)
	for i, t := range trials {
		m, peak, last := t.median(), "-", ""
		if m.peak > 0 {
			peak = fmt.Sprintf("%.0f", m.peak/(1<<20))
		}
		if ratio != nil {
			last = fmt.Sprintf("%.1fx", ratio(i))
		}
		fmt.Fprintf(table, "%s\t%.3f\t%.2f\t%s\t%s\t\n", t.name, m.wall, m.cpu, peak, last)
	}
	return table.Flush()
}
