package upkeep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

var errNoDataDir = errors.New("there is no home folder to keep a history in; set CONVO_DATA_DIR")

// A stored is all that the history holds, brought up to date.
type stored struct {
	*query.Selection
	parse.HistoryReport
	// warnings are about the history itself.
	warnings []analyze.Warning
}

// A scanner reads the agents' folders into the history.
type scanner func(context.Context, parse.Options) (*parse.Corpus, error)

// ShowHistory prints where the history is and what it holds.
func ShowHistory(ctx context.Context, con *console.Console, q query.Query) error {
	if !q.NoHistory {
		return scanAndShow(ctx, con, q, parse.Open)
	}
	document := withRows(report.TableOf(historyColumns(), nil), report.Line(report.Text("The history is not used, as --no-history asks.")))
	return con.Write(new(view.Request).Envelope(document, nil), q.PlainStyle())
}

// RebuildHistory reads every transcript again, and then prints what [ShowHistory] does.
func RebuildHistory(ctx context.Context, con *console.Console, q query.Query) error {
	return scanAndShow(ctx, con, q, func(ctx context.Context, options parse.Options) (*parse.Corpus, error) {
		return options.History.Rebuild(ctx, options)
	})
}

func scanAndShow(ctx context.Context, con *console.Console, q query.Query, scan scanner) error {
	h, err := readHistory(ctx, con, q, scan)
	if err != nil {
		return err
	}
	return h.print(con, &h.Request, withRows(report.TableOf(historyColumns(), []stored{*h}), h.describe()...))
}

// readHistory first scans the agents' folders, since only that tells which files are gone.
func readHistory(ctx context.Context, con *console.Console, q query.Query, scan scanner) (*stored, error) {
	if q.NoHistory {
		return nil, exit.Usagef("this command changes the history, so it cannot run with --no-history")
	}
	reader, err := con.Runner.Prepare(q)
	if err != nil {
		return nil, err
	}
	options := reader.Parse
	if options.History == nil {
		return nil, errNoDataDir
	}
	var finish func()
	options.Progress, finish = con.StartProgress()
	scanned, err := scan(ctx, options)
	finish()
	if err != nil {
		return nil, err
	}
	h := &stored{warnings: historyWarnings(scanned.Sources())}
	if h.HistoryReport, err = options.History.Inspect(ctx); err != nil {
		return nil, err
	}
	h.Selection, err = reader.DataOf(h.Corpus).Select(q)
	return h, err
}

func historyWarnings(sources []transcript.Source) []analyze.Warning {
	var warnings []analyze.Warning
	for _, source := range sources {
		for _, p := range source.Problems {
			if p.Kind == parse.HistoryProblem {
				warnings = append(warnings, analyze.Warning{Kind: p.Kind, Message: p.Message, Path: source.Path, Count: p.Count})
			}
		}
	}
	return warnings
}

// print writes a document in an envelope that has the totals of r, and the history's own warnings.
func (h *stored) print(con *console.Console, r *view.Request, document report.Document) error {
	if err := con.Write(r.Envelope(document, h.warnings), h.Data.Reader.Style(&h.Query)); err != nil {
		return err
	}
	con.Warn(h.warnings)
	return h.Query.FailOn(h.warnings)
}

func historyColumns() []report.Column[stored] {
	return []report.Column[stored]{
		{Name: "path", Cell: func(h *stored) report.Cell { return report.Text(h.Path) }},
		{Name: "size_bytes", Cell: func(h *stored) report.Cell { return report.Int(h.Size) }},
		{Name: "version", Cell: func(h *stored) report.Cell { return report.Int(h.Version) }},
		{Name: "start", Cell: func(h *stored) report.Cell { return report.Time(h.Totals().First) }},
		{Name: "end", Cell: func(h *stored) report.Cell { return report.Time(h.Totals().Last) }},
		{Name: "sessions", Cell: func(h *stored) report.Cell { return report.Int(h.Totals().Sessions) }},
		{Name: "history_only_sessions", Cell: func(h *stored) report.Cell { return report.Int(goneSessions(h.View)) }},
		{Name: "calls", Cell: func(h *stored) report.Cell { return report.Int(h.Totals().Calls) }},
		{Name: "forgotten", Cell: func(h *stored) report.Cell { return report.Int(h.Forgotten) }},
		{Name: "excerpts", Cell: func(h *stored) report.Cell { return report.Bool(!h.Data.Reader.Config.NoExcerpts) }},
		{Name: "set_aside", Cell: func(h *stored) report.Cell { return report.List(h.SetAside, report.Text) }},
	}
}

func (h *stored) describe() []report.Block {
	const labelWidth = 11
	var body []report.Block
	add := func(label string, cells ...report.Cell) {
		name := report.Text(fmt.Sprintf("%-*s", labelWidth, label)).In(report.Faint)
		body = append(body, report.Line(append([]report.Cell{name}, cells...)...).Hanging(labelWidth))
	}
	add("Path", report.Code(h.Path))
	add("Size", report.Text(fileSize(h.Size)))
	if h.Totals().First != 0 {
		add("Dates", report.Text(h.day(h.Totals().First)+" to "+h.day(h.Totals().Last)))
	}
	add("Sessions", report.Int(h.Totals().Sessions), report.Text(", "), report.Int(goneSessions(h.View)), report.Text(" only in the history"))
	add("Calls", report.Int(h.Totals().Calls), report.Text(", "), view.Cost(&h.Totals().Spend))
	if h.Data.Reader.Config.NoExcerpts {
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

func (h *stored) day(at transcript.Time) string {
	return time.UnixMilli(int64(at)).In(h.Zone).Format(time.DateOnly)
}
