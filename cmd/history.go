package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

var errNoDataDir = errors.New("there is no home folder to keep a history in; set CONVO_DATA_DIR")

func (a *app) historyCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "history", Short: "What convo remembers, and how to make it forget", GroupID: groupUpkeep,
		Long: `The history keeps every call that convo has seen in the agents' own folders, so
that later runs are quick and sessions outlive their transcripts. It holds short
excerpts of prompts, replies and commands, unless config.toml has excerpts = false
under [history]. CONVO_DATA_DIR moves it, and --no-history does without it.`,
		Example: `  convo history                                its path, size and dates
  convo history forget --project acme          what forgetting would erase
  convo history forget --before 2026-06 --yes  erase it
  convo history rebuild                        read every transcript again`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if a.flags.noHistory {
				return a.showNoHistory()
			}
			return a.showHistory(c.Context(), parse.Load)
		},
	}
	rebuild := &cobra.Command{
		Use: "rebuild", Short: "Read every transcript again, keeping what has no source",
		Long: `Reads every transcript again and compacts the history. Sessions whose files are
gone are kept, and forgotten ones stay forgotten.`,
		Example: "  convo history rebuild",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			return a.showHistory(c.Context(), func(ctx context.Context, options parse.Options) (*parse.Result, error) {
				return options.History.Rebuild(ctx, options)
			})
		},
	}
	c.AddCommand(a.forgetCommand(), rebuild)
	for _, each := range append(c.Commands(), c) {
		a.formatFlags(each)
		each.Flags().BoolVar(&a.flags.strict, "strict", false, "fail if there is any warning")
	}
	return c
}

// A stored is all that the history holds, brought up to date.
type stored struct {
	*query
	parse.HistoryReport
	// warnings are about the history itself.
	warnings []analyze.Warning
}

type loader func(context.Context, parse.Options) (*parse.Result, error)

// readHistory first scans the agents' folders, since only that tells which files are gone.
func (a *app) readHistory(ctx context.Context, scan loader) (*stored, error) {
	if a.flags.noHistory {
		return nil, usageErrorf("this command changes the history, so it cannot run with --no-history")
	}
	s, err := a.source(nil)
	if err != nil {
		return nil, err
	}
	if s.parse.History == nil {
		return nil, errNoDataDir
	}
	progress, options := a.startProgress(), s.parse
	options.Progress = progress.report
	scanned, err := scan(ctx, options)
	progress.stop()
	if err != nil {
		return nil, err
	}
	h := &stored{warnings: historyWarnings(scanned.Transcripts)}
	if h.HistoryReport, err = s.parse.History.Inspect(ctx); err != nil {
		return nil, err
	}
	if h.query, err = a.queryOf(analyze.New(h.Transcripts, s.analyze), analyze.Filter{}, nil); err != nil {
		return nil, err
	}
	h.source = s
	return h, nil
}

func historyWarnings(transcripts []*transcript.Transcript) []analyze.Warning {
	var warnings []analyze.Warning
	for _, t := range transcripts {
		for _, p := range t.Problems {
			if p.Kind == parse.HistoryProblem {
				warnings = append(warnings, analyze.Warning{Kind: p.Kind, Message: p.Message, Path: t.Path, Count: p.Count})
			}
		}
	}
	return warnings
}

func (a *app) answerHistory(q *query, document report.Document, warnings []analyze.Warning) error {
	if err := a.write(q.Envelope(document, warnings)); err != nil {
		return err
	}
	a.warn(warnings)
	return a.checkStrict(warnings)
}

func (a *app) showNoHistory() error {
	q, err := a.queryOf(analyze.New(nil, analyze.Options{}), analyze.Filter{}, nil)
	if err != nil {
		return err
	}
	rows := report.TableOf(historyColumns(), nil)
	return a.answerHistory(q, report.Document{
		Fields: []report.Field{{Name: "rows", Value: rows.Cell()}}, Rows: rows,
		Body: []report.Block{report.Line(report.Text("The history is not used, as --no-history asks."))},
	}, nil)
}

func (a *app) showHistory(ctx context.Context, scan loader) error {
	h, err := a.readHistory(ctx, scan)
	if err != nil {
		return err
	}
	rows := report.TableOf(historyColumns(), []stored{*h})
	return a.answerHistory(h.query, report.Document{
		Fields: []report.Field{{Name: "rows", Value: rows.Cell()}}, Rows: rows, Body: a.describeHistory(h),
	}, h.warnings)
}

func historyColumns() []report.Column[stored] {
	return []report.Column[stored]{
		{Name: "path", Cell: func(h *stored) report.Cell { return report.Text(h.Path) }},
		{Name: "size_bytes", Cell: func(h *stored) report.Cell { return report.Int(h.Size) }},
		{Name: "version", Cell: func(h *stored) report.Cell { return report.Int(h.Version) }},
		{Name: "start", Cell: func(h *stored) report.Cell { return report.Time(h.Totals.First) }},
		{Name: "end", Cell: func(h *stored) report.Cell { return report.Time(h.Totals.Last) }},
		{Name: "sessions", Cell: func(h *stored) report.Cell { return report.Int(h.Totals.Sessions) }},
		{Name: "history_only_sessions", Cell: func(h *stored) report.Cell { return report.Int(goneSessions(h.View)) }},
		{Name: "calls", Cell: func(h *stored) report.Cell { return report.Int(h.Totals.Calls) }},
		{Name: "forgotten", Cell: func(h *stored) report.Cell { return report.Int(h.Forgotten) }},
		{Name: "excerpts", Cell: func(h *stored) report.Cell { return report.Bool(!h.source.config.NoExcerpts) }},
		{Name: "set_aside", Cell: func(h *stored) report.Cell { return report.List(h.SetAside, report.Text) }},
	}
}

// goneSessions counts the sessions that survive only in the history.
func goneSessions(v *analyze.View) int {
	count, sessions := 0, v.Sessions()
	for i := range sessions.Len {
		if sessions.At(i).Gone {
			count++
		}
	}
	return count
}

func (a *app) describeHistory(h *stored) []report.Block {
	const labelWidth = 11
	var body []report.Block
	add := func(label string, cells ...report.Cell) {
		name := report.Text(fmt.Sprintf("%-*s", labelWidth, label)).In(report.Faint)
		body = append(body, report.Line(append([]report.Cell{name}, cells...)...).Hanging(labelWidth))
	}
	add("Path", report.Code(h.Path))
	add("Size", report.Text(fileSize(h.Size)))
	if h.Totals.First != 0 {
		add("Dates", report.Text(a.day(h.Totals.First)+" to "+a.day(h.Totals.Last)))
	}
	add("Sessions", report.Int(h.Totals.Sessions), report.Text(", "), report.Int(goneSessions(h.View)), report.Text(" only in the history"))
	add("Calls", report.Int(h.Totals.Calls), report.Text(", "), view.Cost(&h.Totals.Spend))
	if h.source.config.NoExcerpts {
		add("Excerpts", report.Text("not stored"))
	} else {
		add("Excerpts", report.Text("stored, and they outlive the transcripts"))
	}
	if h.Forgotten > 0 {
		add("Forgotten", report.Text(view.Counted(h.Forgotten, "conversation")))
	}
	for _, path := range h.SetAside {
		add("Set aside", report.Code(path))
	}
	return body
}

func (a *app) day(at transcript.Time) string {
	return time.UnixMilli(int64(at)).In(a.flags.zone).Format(time.DateOnly)
}

func fileSize(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%d kB", (bytes+500)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
