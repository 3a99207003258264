package upkeep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// ListPrices prints the prices of the models that were asked for, or of all.
func ListPrices(con *console.Console, q query.Query, asked []string) error {
	reader, err := con.Runner.Prepare(q)
	if err != nil {
		return err
	}
	prices := reader.Analyze.Prices
	models, unpriced := pickModels(prices, asked)
	var rows []priceRow
	for _, model := range models {
		canonical := prices.Canonical(model)
		for _, card := range prices.Cards(model) {
			rows = append(rows, priceRow{model, canonical, card})
		}
	}
	table, err := q.Order.Arrange(report.TableOf(priceColumns(), rows))
	if err != nil {
		return err
	}
	table = q.Order.Cut(table, 0)
	date := prices.Date().Format(time.DateOnly)
	document := report.Document{InDollars: true, Rows: table, Fields: []report.Field{
		{Name: "totals", Value: report.Object(
			report.Field{Name: "models", Value: report.Int(len(models))},
			report.Field{Name: "date", Value: report.Text(date)},
		)},
		{Name: "rows", Value: table.Cell()},
		{Name: "warnings", Value: report.List(unpriced, unpricedWarning)},
	}}
	if len(rows) > 0 {
		document.Body = append([]report.Block{table.Block(), report.Gap()}, priceNotes(rows, table.Len(), date)...)
	}
	if err := con.Write(document, reader.Style(&q)); err != nil {
		return err
	}
	for _, model := range unpriced {
		con.Remark("%s", howToPrice(model))
	}
	if q.Strict && len(unpriced) > 0 {
		return fmt.Errorf("--strict: no price for %s", strings.Join(unpriced, ", "))
	}
	return nil
}

// pickModels takes each word as an id if it has a price, and otherwise as a part of the ids to list.
func pickModels(prices *price.Table, asked []string) (models, unpriced []string) {
	if len(asked) == 0 {
		return prices.Models(), nil
	}
	for _, word := range asked {
		found := []string{word}
		if prices.Cards(word) == nil {
			found = slices.DeleteFunc(prices.Models(), func(id string) bool {
				return !strings.Contains(strings.ToLower(id), strings.ToLower(word))
			})
		}
		if len(found) == 0 {
			unpriced = append(unpriced, word)
		}
		models = append(models, slices.DeleteFunc(found, func(id string) bool { return slices.Contains(models, id) })...)
	}
	return models, unpriced
}

func howToPrice(model string) string {
	return fmt.Sprintf("%q is unpriced; run `convo prices update`, or give its input and output rates under [prices.%[1]q] in config.toml or a --prices file", model)
}

func unpricedWarning(model string) report.Cell {
	return report.Object(
		report.Field{Name: "kind", Value: report.Text("unpriced_model")},
		report.Field{Name: "message", Value: report.Text(howToPrice(model))},
		report.Field{Name: "path", Value: report.Text("")},
		report.Field{Name: "line", Value: report.Int(0).If(false)},
		report.Field{Name: "count", Value: report.Int(1)},
	)
}

func priceNotes(rows []priceRow, shown int, date string) []report.Block {
	notes := []report.Block{report.Note("US dollars per million tokens, as of " + date + ".")}
	if discount := rows[0].Discount; discount > 0 {
		notes = append(notes, report.Note(view.DiscountNote(discount)))
	}
	if slices.ContainsFunc(rows, func(r priceRow) bool { return r.Estimated || r.CacheReadEstimated }) {
		notes = append(notes, report.Note("~ An estimate: no price is published, or it varies with the hour."))
	}
	if shown < len(rows) {
		notes = append(notes, report.Note(fmt.Sprintf("%d of %d rows are shown.", shown, len(rows))))
	}
	return notes
}

type priceRow struct {
	model, canonical string
	price.Card
}

// priceColumns names its fields as a price file does, so that the JSON can be read back.
func priceColumns() []report.Column[priceRow] {
	type column = report.Column[priceRow]
	rate := func(name, heading string, drop int, of func(*priceRow) transcript.Money) column {
		return column{Name: name, Heading: heading, Drop: drop, Cell: func(r *priceRow) report.Cell {
			// Rates go below a cent, so they are shown in full.
			text := of(r).String()
			if r.Estimated || name == "cache_read" && r.CacheReadEstimated {
				text = "~" + text
			}
			return report.Money(of(r)).Shown(text)
		}}
	}
	multiplier := func(name, heading string, drop int, of func(*priceRow) float64) column {
		return column{Name: name, Heading: heading, Drop: drop, Cell: func(r *priceRow) report.Cell {
			return report.Decimal(of(r)).Shown(strconv.FormatFloat(of(r), 'g', 3, 64) + "×").If(of(r) != 0)
		}}
	}
	return []column{
		{Name: "model", Heading: "Model", Width: 24, Cell: func(r *priceRow) report.Cell { return report.Text(r.model) }},
		{Name: "priced_as", Cell: func(r *priceRow) report.Cell { return report.Text(r.canonical) }},
		{Name: "from", Cell: func(r *priceRow) report.Cell { return report.Text(r.From) }},
		{Name: "above", Cell: func(r *priceRow) report.Cell { return report.Int(r.Above).If(r.Above > 0) }},
		{Heading: "When", Width: 17, Cell: (*priceRow).condition},
		rate("input", "Input", 0, func(r *priceRow) transcript.Money { return r.Input }),
		rate("output", "Output", 0, func(r *priceRow) transcript.Money { return r.Output }),
		rate("cache_read", "Read", 0, func(r *priceRow) transcript.Money { return r.CacheRead }),
		rate("cache_write_5m", "Write", 2, func(r *priceRow) transcript.Money { return r.CacheWrite5m }),
		rate("cache_write_1h", "Write 1h", 3, func(r *priceRow) transcript.Money { return r.CacheWrite1h }),
		multiplier("fast", "Fast", 4, func(r *priceRow) float64 { return r.Fast }),
		multiplier("ultrafast", "", 0, func(r *priceRow) float64 { return r.Ultrafast }),
		multiplier("flex", "", 0, func(r *priceRow) float64 { return r.Flex }),
		multiplier("batch", "", 0, func(r *priceRow) float64 { return r.Batch }),
		multiplier("region", "Region", 6, func(r *priceRow) float64 { return r.Region }),
		multiplier("endpoint", "", 0, func(r *priceRow) float64 { return r.Endpoint }),
		rate("search", "", 0, func(r *priceRow) transcript.Money { return r.Search }),
		{Name: "discount", Cell: func(r *priceRow) report.Cell { return report.Decimal(r.Discount) }},
		{Name: "estimated", Cell: func(r *priceRow) report.Cell { return report.Bool(r.Estimated) }},
		{Name: "cache_read_estimated", Cell: func(r *priceRow) report.Cell { return report.Bool(r.CacheReadEstimated) }},
		{Name: "long_fast_estimated", Cell: func(r *priceRow) report.Cell { return report.Bool(r.LongFastEstimated) }},
		{Name: "source", Heading: "Source", Drop: 5, Cell: func(r *priceRow) report.Cell { return report.Text(r.Source).In(report.Faint) }},
	}
}

// condition says when a further card applies, as in "2026-07-30 >272k".
func (r *priceRow) condition() report.Cell {
	text := r.From
	if r.Above > 0 {
		text += " >" + report.Quantity(r.Above).String()
	}
	if text == "" {
		return report.Blank()
	}
	return report.Text(strings.TrimSpace(text))
}
