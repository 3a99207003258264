// Package live shows what is happening now: as a screen, as a stream of events, or as a status line.
package live

import (
	"fmt"
	"io"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/feed"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// An output is told what a watch sees. When a method returns, all that it had to say is written.
type output interface {
	// Ready comes first, with the totals at the start.
	Ready(totals *analyze.Totals) error
	News(news *feed.News) error
	// Budget says that spend has passed its limit. Nothing follows it.
	Budget(over *overBudgetError) error
}

// events is the output for programs. It writes each event as a line of JSON: its name, and the row of the command that lists its kind.
type events struct {
	Out   io.Writer
	Style report.Options
	// Publishable returns what the events may say of some warnings.
	Publishable func([]analyze.Warning) []analyze.Warning
}

// Ready gives the totals flat, as other events give their rows, and again as the envelope has them.
func (e *events) Ready(totals *analyze.Totals) error {
	fields := append(view.TotalsFields(totals), report.Field{Name: "totals", Value: view.TotalsCell(totals)})
	return e.single("ready", fields...)
}

// Budget writes the last event.
func (e *events) Budget(over *overBudgetError) error {
	return e.single("budget", report.Field{Name: "cost_usd", Value: report.Money(over.Spent)}, report.Field{Name: "max_cost_usd", Value: report.Money(over.Limit)})
}

// News writes an event for each row. Ids are unique across kinds, so one table can hold them all.
func (e *events) News(news *feed.News) error {
	var whole view.IDs
	compactionColumns := view.Lift(tables.CompactionColumns(whole), func(c *feed.NamedCompaction) *analyze.Compaction { return &c.Compaction })
	return e.write(
		eventTable("call", nil, tables.CallColumns(whole), news.Calls),
		eventTable("cache_miss", missID, tables.MissColumns(whole), news.Misses),
		eventTable("compaction", compactionID, compactionColumns, news.Compactions),
		eventTable("subagent", nil, tables.SubagentColumns(whole), news.Subagents),
		eventTable("turn", turnID, tables.TurnColumns(whole), news.Turns),
		eventTable("warning", warningID, view.WarningColumns(), e.Publishable(news.Warnings)),
	)
}

func turnID(t *analyze.Turn) string               { return fmt.Sprintf("turn:%s:%d", t.Session, t.Number) }
func missID(m *analyze.Miss) string               { return "cache_miss:" + m.Call }
func compactionID(c *feed.NamedCompaction) string { return "compaction:" + c.ID }

func warningID(w *analyze.Warning) string {
	return fmt.Sprintf("warning:%016x", transcript.KeyOf([]byte(w.Kind+"\x00"+w.Path+"\x00"+w.Message)).Lo)
}

// eventTable puts the event's name before each row, and an id unless that is nil, for rows that have their own.
func eventTable[R any](event string, id func(*R) string, columns []report.Column[R], rows []R) report.Table {
	lead := []report.Column[R]{{Name: "event", Cell: func(*R) report.Cell { return report.Text(event) }}}
	if id != nil {
		lead = append(lead, report.Column[R]{Name: "id", Cell: func(row *R) report.Cell { return report.Text(id(row)) }})
	}
	return report.TableOf(slices.Concat(lead, columns), rows)
}

// single writes an event of which there is only one, so that its name is its id.
func (e *events) single(event string, fields ...report.Field) error {
	columns := make([]report.Column[string], len(fields))
	for i, field := range fields {
		columns[i] = report.Column[string]{Name: field.Name, Cell: func(*string) report.Cell { return field.Value }}
	}
	return e.write(eventTable(event, func(name *string) string { return *name }, columns, []string{event}))
}

func (e *events) write(tables ...report.Table) error {
	for _, rows := range tables {
		if rows.Len() == 0 {
			continue
		}
		if err := report.Write(e.Out, report.Document{Rows: rows}, e.Style); err != nil {
			return err
		}
	}
	return nil
}
