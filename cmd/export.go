package cmd

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/lake"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const parquetFormat report.Format = "parquet"

type exportFlags struct {
	parse.ExportOptions
	output string
	tags   []string
}

func (a *app) exportCommand() *cobra.Command {
	var flags exportFlags
	c := &cobra.Command{
		Use:     "export [PATH...]",
		Short:   "Data to merge with others', or to query in SQL",
		GroupID: groupShare,
		Long: `Write what the transcripts said as NDJSON, which every command reads like any
other source and prices afresh. Exports that overlap count once. An export holds
no prompts, titles, replies, commands or absolute paths without --with-text.

With --format parquet, write priced calls and both splits into a folder of tables,
by day. Each user and machine has files of its own. A second run brings the calls
that it picks up to date, and keeps the others.`,
		Example: `  convo export --user "$USER" --tag team=payments -o exports/mine.ndjson
  convo stats --by user exports/
  convo export --format parquet --user "$USER" -o /shared/agent-costs`,
		RunE: func(c *cobra.Command, paths []string) error { return a.export(c.Context(), paths, flags) },
	}
	a.commonFlags(c, report.NDJSON, parquetFormat)
	set := c.Flags()
	set.StringVarP(&flags.output, "output", "o", "", "write to `PATH`: a file, or for Parquet a folder")
	set.StringVar(&flags.Stamp.User, "user", "", "stamp the data as the work of `NAME`")
	set.StringVar(&flags.Stamp.Machine, "machine", "", "stamp the data as from the machine `NAME`")
	set.StringArrayVar(&flags.tags, "tag", nil, "stamp the data with `NAME=VALUE`, for --by tag.NAME")
	set.BoolVar(&flags.WithText, "with-text", false, "include excerpts of prompts, titles, replies and commands, and paths")
	return c
}

func (a *app) export(ctx context.Context, paths []string, flags exportFlags) error {
	if err := flags.completeStamp(); err != nil {
		return err
	}
	if slices.ContainsFunc(a.flags.where, func(text string) bool { return strings.HasPrefix(text, "bucket=") }) {
		return usageErrorf("--where bucket picks parts of calls, and an export holds whole ones")
	}
	check, write := a.checkTablesOutput, a.exportTables
	if a.flags.format != parquetFormat {
		check, write, a.flags.format = a.checkFactsOutput, a.exportFacts, report.NDJSON
	}
	if err := check(flags, paths); err != nil {
		return err
	}
	q, err := a.query(ctx, paths)
	if err == nil {
		err = write(q, flags)
	}
	if err != nil {
		return err
	}
	return a.conclude(q, q.View.Warnings())
}

// completeStamp adds the tags to the stamp, and checks it.
func (f *exportFlags) completeStamp() error {
	// One string that is not UTF-8 makes DuckDB refuse a whole folder of tables.
	for _, text := range append([]string{f.Stamp.User, f.Stamp.Machine}, f.tags...) {
		if !utf8.ValidString(text) {
			return usageErrorf("%q is not UTF-8, which --user, --machine and --tag must be", text)
		}
	}
	for _, text := range f.tags {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return usageErrorf("--tag %q: want NAME=VALUE, such as team=payments", text)
		}
		f.Stamp.Tags = append(f.Stamp.Tags, transcript.Tag{Name: name, Value: value})
	}
	return nil
}

func (a *app) checkTablesOutput(flags exportFlags, _ []string) error {
	if destination(flags.output).isStdout() {
		return usageErrorf("--format parquet writes a folder of tables: name it with -o DIR")
	}
	if flags.WithText {
		return usageErrorf("the Parquet tables hold no text, so they take no --with-text")
	}
	return lake.Check(flags.output)
}

func (a *app) checkFactsOutput(flags exportFlags, paths []string) error {
	output := destination(flags.output)
	if err := a.checkDestination(output, paths, true); err != nil {
		return err
	}
	filter, err := a.filter()
	// Merging exports into one of them loses no call, but a filter would.
	if filtered := filter.Since != 0 || filter.Until != 0 || len(filter.Where) > 0; filtered && !output.isStdout() && output.isAmong(paths...) {
		return usageErrorf("-o %s: this run reads that export, and the filter would drop calls from it; name another file", output)
	}
	return err
}

func (a *app) exportFacts(q *query, flags exportFlags) error {
	facts, err := q.View.Facts()
	if err != nil {
		return err
	}
	flags.Damage = damageOf(q, flags.WithText)
	_, err = a.writeTo(destination(flags.output), q, func(w io.Writer) error { return parse.WriteExport(w, facts, flags.ExportOptions) })
	return err
}

// damageOf returns the warnings that go into an export. Without text they name no file.
func damageOf(q *query, withText bool) []transcript.Problem {
	warnings := gate.Damage(q.View.Warnings(), q.loaded.Transcripts)
	if !withText {
		warnings = gate.Public(warnings)
	}
	problems := make([]transcript.Problem, len(warnings))
	for i, w := range warnings {
		problems[i] = transcript.Problem{Kind: w.Kind, Message: w.Message, Count: w.Count}
		if !parse.IsCarried(w.Message) {
			problems[i].Message = describeWarning(&analyze.Warning{Path: w.Path, Line: w.Line, Message: w.Message})
		}
	}
	return problems
}
