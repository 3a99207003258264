package tables

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A Comparison sets the calls of a request beside those of the period before.
type Comparison struct {
	*view.Request
	Previous    *analyze.View
	Now, Before period.Period
	// RecordsBegin is the earliest time in any source, or 0.
	RecordsBegin transcript.Time
}

// Breakdown compares each combination of the dimensions' values, largest change first.
func (c *Comparison) Breakdown(dimensions []string) (report.Document, error) {
	changes, err := c.View.Compare(c.Previous, dimensions...)
	if err != nil {
		return report.Document{}, err
	}
	dated := slices.ContainsFunc(dimensions, IsPeriod)
	document, err := view.List(c.Request, view.Listing[analyze.Change]{
		Noun: RowNoun(changes), Rows: analyze.RowsOf(changes), Columns: comparisonColumns(c.IDs, dimensions), Total: c.totalFields(), Dated: dated,
	})
	var largest []report.Cell
	// No date is in both periods, so the change of such a row says nothing.
	if len(changes) > 1 && !dated {
		var names []string
		for _, column := range GroupColumns(c.IDs, dimensions...)[:len(dimensions)] {
			names = append(names, column.Cell(&changes[0].Group).String())
		}
		largest = RowSentence("The largest change is in "+strings.Join(names, ", ")+",", &changes[0])
	}
	return c.frame(document, largest), err
}

// Tools compares the split by activity. A bucket, unless it is empty, keeps only its rows.
func (c *Comparison) Tools(bucket string) (report.Document, error) {
	buckets, tools := c.View.CompareTools(c.Previous)
	return compareSplit(c, buckets, tools, ActivityColumns(), "bucket", bucket)
}

// Context compares the split by what was sent. A part, unless it is empty, keeps only its rows.
func (c *Comparison) Context(part string) (report.Document, error) {
	parts, labels := c.View.CompareContext(c.Previous)
	c.SizesGuessed = slices.ContainsFunc(labels, func(l analyze.RowChange[analyze.ContextShare]) bool { return l.Estimated || l.Previous.Estimated })
	return compareSplit(c, parts, labels, ContextColumns(), "part", part)
}

func compareSplit[R any](c *Comparison, coarse, fine []analyze.RowChange[R], columns []report.Column[R], noun, opened string) (report.Document, error) {
	type row = analyze.RowChange[R]
	// Of the later period's figures, people are shown only the one that is compared.
	for i := 2; i < len(columns); i++ {
		if columns[i].Name != view.CostField {
			columns[i].Heading = ""
		}
	}
	var about []report.Cell
	if at := slices.IndexFunc(coarse, func(r row) bool { return r.Values[0] == opened }); at >= 0 {
		about = RowSentence("The "+noun+" "+opened+" went", &coarse[at].Change)
	} else if opened == "" && len(coarse) > 1 {
		about = RowSentence("The largest change is in "+coarse[0].Values[0]+",", &coarse[0].Change)
	}
	s := split[row]{
		coarse: coarse, fine: fine, noun: noun, total: c.totalFields(), ofChanges: true,
		columns: slices.Concat(view.Lift(columns, func(r *row) *R { return &r.Row }), view.Lift(ChangeColumns(), func(r *row) *analyze.Change { return &r.Change })),
		name:    func(r *row) string { return r.Values[0] }, label: func(r *row) string { return r.Values[1] },
	}
	document, err := s.document(c.Request, opened)
	return c.frame(document, about), err
}

// whole returns the change of the whole bill.
func (c *Comparison) whole() *analyze.Change {
	now, before := c.Totals().Spend, c.Previous.Totals().Spend
	return &analyze.Change{Group: analyze.Group{Spend: now}, Previous: before, Delta: now.Cost - before.Cost}
}

func (c *Comparison) totalFields() []report.Field {
	whole := c.whole()
	whole.Priced = view.CostKnown(&whole.Spend)
	fields := view.TotalFields(&whole.Spend)
	for _, column := range ChangeColumns() {
		fields = append(fields, report.Field{Name: column.Heading, Value: column.Cell(whole)})
	}
	return fields
}

// frame puts what every comparison has before a document: the two periods, the answer in words and
// the drivers. about is a further sentence on the document's rows, and may be nil.
func (c *Comparison) frame(d report.Document, about []report.Cell) report.Document {
	earlier, change := c.Previous.Totals(), newBillChange(c)
	answer := slices.Concat(change.sentences(), about)
	drivers := report.TableOf(change.driverColumns(), change.drivers)
	d.Fields = slices.Insert(d.Fields, 0,
		report.Field{Name: "summary", Value: report.Text(plainWords(slices.Concat(answer, c.reservations())))},
		report.Field{Name: "current", Value: report.Object(periodFields(c.Now)...)},
		report.Field{Name: "previous", Value: report.Object(append(periodFields(c.Before), report.Field{Name: "totals", Value: view.TotalsCell(&earlier)})...)},
		report.Field{Name: "drivers", Value: drivers.Cell()},
	)
	head := []report.Block{
		report.Heading(c.title()), report.Gap(),
		report.Line(slices.Concat(answer, c.reservations())...), report.Gap(),
	}
	if change.explained() {
		head = append(head, drivers.Block(), report.Gap())
	}
	d.Body = slices.Concat(head, d.Body)
	c.explainEarlierMarks()
	return d
}

// Card is what frame gives people, as one card of a page.
func (c *Comparison) Card(about []report.Cell) []report.Block {
	change := newBillChange(c)
	blocks := []report.Block{report.Line(slices.Concat(change.sentences(), about, c.reservations())...)}
	if change.explained() {
		blocks = append(blocks, report.TableOf(change.driverColumns(), change.drivers).Block())
	}
	c.explainEarlierMarks()
	return view.Titled(c.title(), blocks...)
}

// Line words the change of the whole bill. It is empty if that is unknown.
func (c *Comparison) Line() []report.Block {
	whole := c.whole()
	if !changeKnown(whole) {
		return nil
	}
	return []report.Block{report.Line(view.Sentence("% against % in %",
		signed(report.Money(whole.Delta), whole.Delta), view.CostOrZero(&whole.Previous), report.Text(periodWords(c.Before)))...)}
}

func (c *Comparison) title() string { return periodWords(c.Now) + ", against " + periodWords(c.Before) }

// explainEarlierMarks has the footnote explain the marks on the earlier figures too.
func (c *Comparison) explainEarlierMarks() {
	for _, caveat := range c.Previous.Totals().Caveats {
		caveat.Cause = "in the previous period, " + caveat.Cause
		c.Totals().Caveats = append(c.Totals().Caveats, caveat)
	}
}

// reservations say why the earlier bill may be smaller than it really was.
func (c *Comparison) reservations() (words []report.Cell) {
	// A period often starts with a night or a weekend without work, which is no gap in the records.
	const lateShare = 3
	begin, earlier := time.UnixMilli(int64(c.RecordsBegin)).In(c.Zone), c.Previous.Totals()
	if c.RecordsBegin != 0 && begin.Sub(c.Before.Start) > c.Before.End.Sub(c.Before.Start)/lateShare {
		words = append(words, report.Text(" The transcripts begin on "+view.DateRange(begin, begin)+", so they may not cover the earlier period.").In(report.Caution))
	}
	if earlier.Priced && earlier.UnpricedTokens > 0 {
		words = append(words, report.Text(fmt.Sprintf(" The earlier cost leaves out %s unpriced tokens.", report.Quantity(earlier.UnpricedTokens))).In(report.Caution))
	}
	return words
}

func periodFields(p period.Period) []report.Field {
	return []report.Field{
		{Name: "since", Value: report.Time(transcript.Time(p.Start.UnixMilli()))},
		{Name: "until", Value: report.Time(transcript.Time(p.End.UnixMilli() - 1))},
	}
}

// ComparisonFields returns the fields that [Comparison.Breakdown] can be sorted by.
func ComparisonFields(dimensions []string) []string {
	return view.FieldsOf(comparisonColumns(view.IDs{}, dimensions))
}

// ChangeFields returns the fields that a row gains in a comparison.
func ChangeFields() []string { return view.FieldsOf(ChangeColumns()) }

func comparisonColumns(ids view.IDs, dimensions []string) []report.Column[analyze.Change] {
	columns := view.Lift(GroupColumns(ids, dimensions...), func(c *analyze.Change) *analyze.Group { return &c.Group })
	return append(columns, ChangeColumns()...)
}

func changeKnown(c *analyze.Change) bool {
	return view.CostKnown(&c.Spend) && view.CostKnown(&c.Previous)
}

// signed shows the cell of a change with its sign, and in the colour of a saving or a loss.
func signed(cell report.Cell, delta transcript.Money) report.Cell {
	switch {
	case delta > 0:
		return cell.ShownAs(report.Phrase("+%s", cell)).In(report.Bad)
	case delta < 0:
		return cell.In(report.Good)
	default:
		return cell
	}
}

// ChangeColumns returns the columns that set a row beside the earlier period's.
func ChangeColumns() []report.Column[analyze.Change] {
	type row = analyze.Change
	return []report.Column[row]{
		{Name: "previous_usd", Heading: "Previous", Cell: func(c *row) report.Cell { return view.CostOrZero(&c.Previous) }},
		{Name: "delta_usd", Heading: "Change", Cell: func(c *row) report.Cell { return signed(report.Money(c.Delta), c.Delta).If(changeKnown(c)) }},
		{Heading: "%", Drop: 1, Cell: func(c *row) report.Cell {
			return signed(report.Share(float64(c.Delta)/float64(c.Previous.Cost)), c.Delta).If(changeKnown(c) && c.Previous.Cost != 0)
		}},
	}
}

func periodWords(p period.Period) string {
	if p.WholeDays() {
		return view.DateRange(p.Start, p.End.Add(-time.Millisecond))
	}
	layout := "Jan 2 15:04"
	if p.Start.Year() != p.End.Year() {
		layout = "Jan 2, 2006 15:04"
	}
	return p.Start.Format(layout) + " – " + p.End.Format(layout)
}
