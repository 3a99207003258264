package cmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/report"
)

const demoNotice = "Sample data, not your own (--demo)."

// A query is the calls that a run picked, and the way back to where they came from.
type query struct {
	view.Request
	ledger *analyze.Ledger
	filter analyze.Filter
	source *source
	loaded *parse.Result
	// everyWarning is set where no format lists the warnings' places, so that stderr must.
	everyWarning bool
}

// reportCommand completes a command that reads, filters and prints one report, with all the shared flags.
func (a *app) reportCommand(c *cobra.Command, build func(*query) (report.Document, error), formats ...report.Format) *cobra.Command {
	a.commonFlags(c, formats...)
	a.orderFlags(c)
	c.RunE = func(c *cobra.Command, paths []string) error {
		// A report on nothing finds a wrong --by or --sort before anything is read.
		rehearsal, err := a.queryOf(analyze.New(nil, analyze.Options{}), analyze.Filter{}, paths)
		if err == nil {
			_, err = build(rehearsal)
		}
		if err != nil {
			return err
		}
		q, err := a.query(c.Context(), paths)
		if err != nil {
			return err
		}
		document, err := build(q)
		if err != nil {
			return err
		}
		return a.answer(q, document)
	}
	return c
}

// from lets a view that needs no flags of its own be a command's report.
func from(build func(*view.Request) (report.Document, error)) func(*query) (report.Document, error) {
	return func(q *query) (report.Document, error) { return build(&q.Request) }
}

// query reads the paths, or the usual places if there are none, and picks the calls that the flags ask for.
func (a *app) query(ctx context.Context, paths []string) (*query, error) {
	return a.queryWith(ctx, paths, func(*source) {})
}

// queryWith lets adjust change how the source is read.
func (a *app) queryWith(ctx context.Context, paths []string, adjust func(*source)) (*query, error) {
	filter, err := a.filter()
	if err != nil {
		return nil, err
	}
	s, err := a.source(paths)
	if err != nil {
		return nil, err
	}
	adjust(s)
	loaded, err := a.load(ctx, s)
	if err != nil {
		return nil, err
	}
	q, err := a.queryOf(analyze.New(loaded.Transcripts, s.analyze), filter, paths)
	if err != nil {
		return nil, err
	}
	q.source, q.loaded = s, loaded
	return q, nil
}

// queryOf picks from a ledger that is already built.
func (a *app) queryOf(ledger *analyze.Ledger, filter analyze.Filter, paths []string) (*query, error) {
	picked, err := pick(ledger, filter)
	if err != nil {
		return nil, err
	}
	q := &query{ledger: ledger, filter: filter, Request: view.Request{
		View: picked, Totals: picked.Totals(), Order: a.flags.order, Format: a.flags.format, Zone: a.flags.zone,
		Width: cmp.Or(a.width(), pipeWidth), IDs: view.NewIDs(ledger.IDs),
		Command: func(words ...string) string { return a.commandLine(words, paths) },
	}}
	return q, nil
}

// answer prints a document in the envelope, and then concludes.
func (a *app) answer(q *query, document report.Document) error {
	return a.answerWith(q, document, q.View.Warnings())
}

// answerWith is for a command that has warnings of its own.
func (a *app) answerWith(q *query, document report.Document, warnings []analyze.Warning) error {
	if a.flags.demo {
		document.Body = slices.Insert(document.Body, 0, report.Line(report.Text(demoNotice).In(report.Caution)), report.Gap())
	}
	style := a.style()
	style.Width = q.Width
	if err := a.writeAs(q.Envelope(document, warnings), style); err != nil {
		return err
	}
	return a.conclude(q, warnings)
}

// conclude says on stderr what the user should know about an answer, and fails if --strict asks.
func (a *app) conclude(q *query, warnings []analyze.Warning) error {
	if a.flags.demo && !q.ForPeople() {
		a.remark(demoNotice)
	}
	if q.everyWarning {
		a.warnOfEach(warnings)
	} else {
		a.warn(warnings)
	}
	if q.loaded != nil {
		a.explainEmpty(q.loaded)
	}
	if q.Totals.Sessions == 0 {
		a.explainNoMatch(q)
	}
	return a.checkStrict(warnings)
}
