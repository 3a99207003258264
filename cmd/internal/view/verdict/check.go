// Package verdict words the result of a budget check, in a form that is safe to publish.
package verdict

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Document returns a verdict in its envelope, with the bill behind it. It is made to be published, so it
// holds no text of a transcript but the names of models, and what people read of it is short.
func Document(r *view.Request, v *gate.Verdict, warnings []analyze.Warning) (report.Document, error) {
	bill, err := publicBill(r)
	if err != nil {
		return report.Document{}, err
	}
	checks, changes := report.TableOf(checkColumns(v), v.Checks), changeTable(v)
	body := slices.Concat(
		[]report.Block{report.Heading(headline(v)), report.Gap(), summaryLine(v.Bill), report.Gap(), checks.Block()},
		reasonLines(v.Checks))
	if changes.Len() > 0 {
		body = append(body, view.Titled("Against the baseline of "+view.Counted(v.Baseline.Bill.Sessions, "session"), changes.Block())...)
	}
	body = append(body, bill.Body...)
	if warnings = gate.Public(warnings); warnings != nil {
		body = append(body, report.Gap(), warningNote(warnings))
	}
	fields := []report.Field{
		{Name: "status", Value: report.Text(string(v.Status()))},
		{Name: "checks", Value: checks.Cell()},
		{Name: "changes", Value: changes.Cell()},
	}

	// The footnote may name a model.
	public := r.WithCausesCut(longestCause)
	return public.Envelope(report.Document{Title: "Budget check", Fields: append(fields, bill.Fields...), Rows: checks, Body: body}, warnings), nil
}

func headline(v *gate.Verdict) string {
	status, count := v.Status(), 0
	for _, c := range v.Checks {
		if c.Status == status {
			count++
		}
	}
	form := map[gate.Status]string{
		gate.Pass:      "Budget check passed: %d of %s met",
		gate.Fail:      "Budget check failed: %d of %s exceeded",
		gate.Undecided: "Budget check undecided: %d of %s could not be judged",
	}[status]
	return fmt.Sprintf(form, count, view.Counted(len(v.Checks), "limit"))
}

func summaryLine(b *gate.Bill) report.Block {
	cost := amountCell(gate.Cost, b.Total(gate.Cost)).Marked(b.Estimated, b.LowerBound)
	if b.Total(gate.Cost) == nil {
		cost = report.Text("Cost unknown")
	}
	words := fmt.Sprintf(" · %s · %s tokens", view.Counted(b.Sessions, "session"), report.Quantity(b.TotalTokens))
	if share := b.CachedShare(); share != nil {
		words += ", " + shareCell(share).String() + " cached"
	}
	rest := report.Text(words)
	if b.Unlogged > 0 {
		rest = report.Phrase("%s · includes %s that no logged call explains", rest, report.FineMoney(b.Unlogged))
	}
	return report.Line(cost.In(report.Strong), rest)
}

func checkColumns(v *gate.Verdict) []report.Column[gate.Check] {
	type row = gate.Check
	tones := map[gate.Status]report.Tone{gate.Pass: report.Good, gate.Fail: report.Bad, gate.Undecided: report.Caution}
	baselineHeading := ""
	if v.Limits.Increase != nil {
		baselineHeading = "Baseline"
	}
	return []report.Column[row]{
		{Name: "name", Heading: "Check", Width: 30, Cell: func(c *row) report.Cell {
			if c.Name == gate.MaxIncrease {
				percent, _ := new(big.Rat).Mul(v.Limits.Increase, big.NewRat(100, 1)).Float64()
				return report.Text(c.Name).Shown(fmt.Sprintf("%s %.6g%%", flagOf(c), percent))
			}
			return report.Text(c.Name).Shown(flagOf(c))
		}},
		{Name: "limit", Heading: "Limit", Cell: func(c *row) report.Cell { return amountCell(c.Metric, c.Limit).WithDollars() }},
		{Name: "actual", Heading: "Actual", Cell: func(c *row) report.Cell {
			return amountCell(c.Metric, c.Actual).Marked(c.Metric == gate.Cost && v.Bill.Estimated, c.Partial).WithDollars()
		}},
		{Name: "baseline", Heading: baselineHeading, Cell: func(c *row) report.Cell { return amountCell(c.Metric, c.Baseline) }},
		{Name: "status", Heading: "Status", Cell: func(c *row) report.Cell { return report.Text(string(c.Status)).In(tones[c.Status]) }},
		{Name: "reason", Cell: func(c *row) report.Cell { return report.Text(c.Reason) }},
		{Name: "metric", Cell: func(c *row) report.Cell { return report.Text(string(c.Metric)) }},
	}
}

func flagOf(c *gate.Check) string { return strings.ReplaceAll(c.Name, "_", "-") }

// reasonLines gives each reason once, after the checks that have it.
func reasonLines(checks []gate.Check) []report.Block {
	var reasons []string
	names := map[string][]string{}
	for i := range checks {
		c := &checks[i]
		if c.Reason != "" && names[c.Reason] == nil {
			reasons = append(reasons, c.Reason)
		}
		names[c.Reason] = append(names[c.Reason], flagOf(c))
	}
	var lines []report.Block
	for _, reason := range reasons {
		lines = append(lines, report.Gap(), report.Line(report.Text(strings.Join(names[reason], ", ")).In(report.Strong), report.Text(": "+reason+".")))
	}
	return lines
}

func warningNote(warnings []analyze.Warning) report.Block {
	return report.Note("Warnings, in full on stderr: " + view.WarningWords(warnings) + ".")
}

// amountCell returns dollars or tokens. A mean of tokens keeps its fraction.
func amountCell(metric gate.Metric, amount *big.Rat) report.Cell {
	switch {
	case amount == nil:
		return report.Int(0).If(false)
	case metric == gate.Cost:
		return report.FineMoney(transcript.Money(gate.Round(amount)))
	case amount.IsInt():
		return report.Int(gate.Round(amount))
	default:
		return report.Decimal(hundredths(amount)).Shown(report.Int(gate.Round(amount)).String())
	}
}

func shareCell(share *big.Rat) report.Cell {
	if share == nil {
		return report.Share(0).If(false)
	}
	value, _ := share.Float64()
	return report.Share(value)
}

func hundredths(amount *big.Rat) float64 {
	value, _ := strconv.ParseFloat(amount.FloatString(2), 64) // Too large a number is infinite, and so null.
	return value
}
