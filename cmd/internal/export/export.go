// Package export writes the bill for other programs to read: as an export that convo can merge, as
// Parquet tables, or as a pprof profile. It never replaces a file that the user would miss.
package export

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/lake"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Parquet is the format of a folder of tables.
const Parquet report.Format = "parquet"

// Options say where an export goes, and what it is stamped with.
type Options struct {
	parse.ExportOptions
	Output Destination
	// Tags are added to the stamp. Each is NAME=VALUE.
	Tags []string
}

// Write exports the calls that a query picks, as NDJSON unless its format is [Parquet].
func Write(ctx context.Context, con *console.Console, q query.Query, options Options) error {
	if err := options.completeStamp(); err != nil {
		return err
	}
	if slices.ContainsFunc(q.Where, func(c analyze.Condition) bool { return c.Dimension == "bucket" }) {
		return exit.Usagef("--where bucket picks parts of calls, and an export holds whole ones")
	}
	check, write := checkTablesOutput, writeTables
	if q.Format != Parquet {
		check, write, q.Format = checkFactsOutput, writeFacts, report.NDJSON
	}
	if err := check(con, &q, options); err != nil {
		return err
	}
	s, err := con.Runner.Select(ctx, q)
	if err != nil {
		return err
	}
	if err := write(con, s, options); err != nil {
		return err
	}
	return con.Conclude(s.Conclude(s.View.Warnings()))
}

// completeStamp adds the tags to the stamp, and checks it.
func (o *Options) completeStamp() error {
	// One string that is not UTF-8 makes DuckDB refuse a whole folder of tables.
	for _, text := range append([]string{o.Stamp.User, o.Stamp.Machine}, o.Tags...) {
		if !utf8.ValidString(text) {
			return exit.Usagef("%q is not UTF-8, which --user, --machine and --tag must be", text)
		}
	}
	for _, text := range o.Tags {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return exit.Usagef("--tag %q: want NAME=VALUE, such as team=payments", text)
		}
		o.Stamp.Tags = append(o.Stamp.Tags, transcript.Tag{Name: name, Value: value})
	}
	return nil
}

func checkTablesOutput(_ *console.Console, _ *query.Query, options Options) error {
	if options.Output.isStdout() {
		return exit.Usagef("--format parquet writes a folder of tables: name it with -o DIR")
	}
	if options.WithText {
		return exit.Usagef("the Parquet tables hold no text, so they take no --with-text")
	}
	return lake.Check(string(options.Output))
}

func checkFactsOutput(con *console.Console, q *query.Query, options Options) error {
	output := options.Output
	if err := output.check(con, q, true); err != nil {
		return err
	}
	// Merging exports into one of them loses no call, but a filter would.
	if filtered := q.Since != "" || q.Until != "" || len(q.Where) > 0; filtered && !output.isStdout() && output.isAmong(q.Paths...) {
		return exit.Usagef("-o %s: this run reads that export, and the filter would drop calls from it; name another file", output)
	}
	return nil
}

func writeFacts(con *console.Console, s *query.Selection, options Options) error {
	facts, err := s.View.Facts()
	if err != nil {
		return err
	}
	options.Damage = damageOf(s, options.WithText)
	_, err = options.Output.write(con, s, func(w io.Writer) error { return parse.WriteExport(w, facts, options.ExportOptions) })
	return err
}

// damageOf returns the warnings that go into an export. Without text they name no file.
func damageOf(s *query.Selection, withText bool) []transcript.Problem {
	warnings := gate.Damage(s.View.Warnings(), s.Data.Ledger.Troubled())
	if !withText {
		warnings = gate.Public(warnings)
	}
	problems := make([]transcript.Problem, len(warnings))
	for i, w := range warnings {
		problems[i] = transcript.Problem{Kind: w.Kind, Message: w.Message, Count: w.Count}
		if !parse.IsCarried(w.Message) {
			problems[i].Message = view.DescribeWarning(&analyze.Warning{Path: w.Path, Line: w.Line, Message: w.Message})
		}
	}
	return problems
}
