package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

type health string

const (
	healthOK   health = "ok"
	healthWarn health = "warn"
	healthFail health = "fail"
)

// A diagnosis is one row of doctor's answer. It never quotes a transcript.
type diagnosis struct {
	check       string
	status      health
	detail, fix string
}

func (a *app) doctorCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "doctor [PATH...]", Short: "Check what convo finds, and how far to trust it", GroupID: groupUpkeep,
		Long: `Checks the folders that convo looks in, what it could not read or price, and the
history. It prints no transcript text, so it can be pasted into a bug report.`,
		Example: `  convo doctor
  convo doctor --format markdown    for a bug report
  convo doctor --strict             fail unless every check is ok`,
		RunE: func(c *cobra.Command, paths []string) error { return a.doctor(c.Context(), paths) },
	}
	a.sourceFlags(c)
	a.formatFlags(c)
	return c
}

func (a *app) doctor(ctx context.Context, paths []string) error {
	q, settings, err := a.doctorQuery(ctx, paths)
	if err != nil {
		return err
	}
	rows, warnings := []diagnosis{settings}, q.View.Warnings()
	if q.source != nil {
		exam := examination{app: a, query: q, warnings: warnings}
		rows = slices.Concat(exam.folders(), rows, exam.transcripts(), exam.upkeep(ctx))
	}
	for i := range rows {
		rows[i].detail, rows[i].fix = a.withoutHome(rows[i].detail), a.withoutHome(rows[i].fix)
	}
	table := report.TableOf(diagnosisColumns(), rows)
	document := q.Envelope(report.Document{Fields: []report.Field{{Name: "rows", Value: table.Cell()}}, Rows: table}, warnings)
	document.Body = a.describeDiagnoses(rows)
	if err := a.write(document); err != nil {
		return err
	}
	if a.flags.demo {
		a.remark(demoNotice)
	}
	unwell := slices.DeleteFunc(slices.Clone(rows), func(d diagnosis) bool { return d.status == healthOK })
	switch {
	case settings.status == healthFail:
		return errors.New("the other checks need settings that can be read")
	case a.flags.strict && len(unwell) > 0:
		return fmt.Errorf("failed on %s, as --strict asks", view.Counted(len(unwell), "check"))
	}
	return nil
}

// doctorQuery takes settings that cannot be read as a finding. The query is then empty, and has no source.
func (a *app) doctorQuery(ctx context.Context, paths []string) (*query, diagnosis, error) {
	settings := diagnosis{check: "settings", status: healthOK, detail: "the defaults"}
	s, err := a.source(paths)
	if err != nil && exitCode(err) == exitFailed {
		settings.status, settings.detail, settings.fix = healthFail, err.Error(), "correct or remove that file"
		q, err := a.queryOf(analyze.New(nil, analyze.Options{}), analyze.Filter{}, paths)
		return q, settings, err
	}
	if err != nil {
		return nil, settings, err
	}
	if _, err := os.Stat(s.config.Path); err == nil {
		settings.detail = s.config.Path
	}
	q, err := a.query(ctx, paths)
	return q, settings, err
}

// withoutHome keeps the user's name out of what people paste. Programs get whole paths.
func (a *app) withoutHome(text string) string {
	if len(a.Home) < 2 || a.flags.format != report.Terminal && a.flags.format != report.Markdown {
		return text
	}
	const separator = string(filepath.Separator)
	return strings.ReplaceAll(text, filepath.Clean(a.Home)+separator, "~"+separator)
}

func diagnosisColumns() []report.Column[diagnosis] {
	return []report.Column[diagnosis]{
		{Name: "check", Heading: "Check", Cell: func(d *diagnosis) report.Cell { return report.Text(d.check) }},
		{Name: "status", Heading: "Status", Cell: func(d *diagnosis) report.Cell { return report.Text(string(d.status)) }},
		{Name: "detail", Heading: "Detail", Cell: func(d *diagnosis) report.Cell { return report.Text(d.detail) }},
		{Name: "fix", Heading: "Fix", Cell: func(d *diagnosis) report.Cell { return report.Text(d.fix) }},
	}
}

// describeDiagnoses gives a terminal lines that wrap, since a table would shorten the details.
func (a *app) describeDiagnoses(rows []diagnosis) []report.Block {
	body := []report.Block{report.Note(fmt.Sprintf("convo %s on %s/%s", buildVersion(), a.OS, runtime.GOARCH)), report.Gap()}
	if a.flags.format == report.Markdown {
		return append(body, report.TableOf(diagnosisColumns(), rows).Block())
	}
	const statusWidth, checkWidth = 6, 19
	tones := map[health]report.Tone{healthOK: report.Good, healthWarn: report.Caution, healthFail: report.Bad}
	for _, d := range rows {
		status := report.Text(fmt.Sprintf("%-*s", statusWidth, d.status)).In(tones[d.status])
		check := report.Text(fmt.Sprintf("%-*s", checkWidth, d.check))
		body = append(body, report.Line(status, check, report.Text(d.detail)).Hanging(statusWidth+checkWidth))
		if d.fix != "" {
			body = append(body, report.Line(report.Text(strings.Repeat(" ", statusWidth+checkWidth)+"Fix: "+d.fix).In(report.Faint)))
		}
	}
	return body
}
