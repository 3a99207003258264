package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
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

// Doctor prints a diagnosis of each thing that a correct bill depends on. version is convo's own,
// and all asks for the agents that were not found too.
func Doctor(ctx context.Context, con *console.Console, q query.Query, version string, all bool) error {
	reader, err := con.Runner.Prepare(q)
	if err != nil && exit.Code(err) != exit.Failed {
		return err
	}
	result := checkup{con: con, q: q, version: version}
	if err != nil {
		// Settings that cannot be read are a finding, and leave nothing else to check.
		result.rows = []diagnosis{{"settings", healthFail, err.Error(), "correct or remove that file"}}
		return cmp.Or(result.print(&view.Request{}, nil), errors.New("the other checks need settings that can be read"))
	}
	data, err := reader.Load(ctx)
	if err != nil {
		return err
	}
	s, err := data.Select(q)
	if err != nil {
		return err
	}
	exam := examination{Selection: s, reader: reader, warnings: s.View.Warnings()}
	result.rows = slices.Concat(exam.agents(all), exam.folders(!isForPeople(q.PlainStyle().Format)), []diagnosis{exam.settings()}, exam.transcripts(), exam.upkeep(ctx), exam.hooks())
	if err := result.print(&s.Request, exam.warnings); err != nil {
		return err
	}
	if unwell := slices.DeleteFunc(result.rows, func(d diagnosis) bool { return d.status == healthOK }); q.Strict && len(unwell) > 0 {
		return fmt.Errorf("failed on %s, as --strict asks", view.Counted(len(unwell), "check"))
	}
	return nil
}

// A checkup is doctor's answer, before it is printed.
type checkup struct {
	con     *console.Console
	q       query.Query
	version string
	rows    []diagnosis
}

func (c *checkup) print(r *view.Request, warnings []analyze.Warning) error {
	style := c.q.PlainStyle()
	style.Zone, style.Currency = r.Zone, r.Currency
	if isForPeople(style.Format) {
		// People paste these formats, so their own name is kept out. Programs get whole paths.
		for i := range c.rows {
			c.rows[i].detail, c.rows[i].fix = withoutHome(c.rows[i].detail, c.con.Home), withoutHome(c.rows[i].fix, c.con.Home)
		}
	}
	document := r.Envelope(withRows(report.TableOf(diagnosisColumns(), c.rows)), warnings)
	document.Body = c.describe()
	if err := c.con.Write(document, style); err != nil {
		return err
	}
	if c.q.Demo {
		c.con.Remark(view.DemoNotice)
	}
	return nil
}

func isForPeople(f report.Format) bool { return f == report.Terminal || f == report.Markdown }

func withoutHome(text, home string) string {
	if len(home) < 2 {
		return text
	}
	const separator = string(filepath.Separator)
	return strings.ReplaceAll(text, filepath.Clean(home)+separator, "~"+separator)
}

func diagnosisColumns() []report.Column[diagnosis] {
	return []report.Column[diagnosis]{
		{Name: "check", Heading: "Check", Cell: func(d *diagnosis) report.Cell { return report.Text(d.check) }},
		{Name: "status", Heading: "Status", Cell: func(d *diagnosis) report.Cell { return report.Text(string(d.status)) }},
		{Name: "detail", Heading: "Detail", Cell: func(d *diagnosis) report.Cell { return report.Text(d.detail) }},
		{Name: "fix", Heading: "Fix", Cell: func(d *diagnosis) report.Cell { return report.Text(d.fix) }},
	}
}

// describe gives a terminal lines that wrap, since a table would shorten the details.
func (c *checkup) describe() []report.Block {
	body := []report.Block{report.Note(fmt.Sprintf("convo %s on %s/%s", c.version, c.con.OS, runtime.GOARCH)), report.Gap()}
	if c.q.Format == report.Markdown {
		return append(body, report.TableOf(diagnosisColumns(), c.rows).Block())
	}
	const statusWidth, checkWidth = 6, 19
	tones := map[health]report.Tone{healthOK: report.Good, healthWarn: report.Caution, healthFail: report.Bad}
	for _, d := range c.rows {
		status := report.Text(fmt.Sprintf("%-*s", statusWidth, d.status)).In(tones[d.status])
		check := report.Text(fmt.Sprintf("%-*s", checkWidth, d.check))
		body = append(body, report.Line(status, check, report.Text(d.detail)).Hanging(statusWidth+checkWidth))
		if d.fix != "" {
			body = append(body, report.Line(report.Text(strings.Repeat(" ", statusWidth+checkWidth)+"Fix: "+d.fix).In(report.Faint)))
		}
	}
	return body
}
