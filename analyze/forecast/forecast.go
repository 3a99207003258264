// Package forecast projects a month's bill to the month's end, and sets it against a budget and the
// fees of subscriptions.
//
// The projection is what has been spent, and the mean cost of a weekday or a weekend day for each such
// day that is left. That is a sum, so the projections of a breakdown's rows add up to that of the whole.
package forecast

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// Options say which forecast to make.
type Options struct {
	// The month begins at Start, and is known up to and including At. Both are in the ledger's time zone.
	Start, At time.Time
	// By lists the dimensions of the rows.
	By []string
	// Budget is 0 if there is none. Fees has the monthly fee of each agent's plan.
	Budget transcript.Money
	Fees   map[string]transcript.Money
}

// A Status says whether the month's end could be projected.
type Status string

// The statuses.
const (
	Projected  Status = "projected"
	MonthOver  Status = "month_over"
	TooFewDays Status = "too_few_days"
	Unpriced   Status = "unpriced"
)

// A Forecast is one month, as it stands at one moment. Its dates are midnights in UTC.
type Forecast struct {
	At     time.Time
	Status Status
	// Month is the view of the month so far. Whole is its sum, and Rows its breakdown, largest projection first.
	Month *analyze.View
	Whole Row
	Rows  []Row
	// Days has every day of the month.
	Days []Day
	// PaceDays is the number of whole days on which the pace is measured. ActiveDays of them had a cost.
	PaceDays, ActiveDays int
	// Weekday and Weekend are the mean costs of such a day, if the status is Projected.
	Weekday, Weekend transcript.Money
	// RecordsBegin is the date from which there are records, and LastActive the latest recent date
	// with a cost. Either may be zero.
	RecordsBegin, LastActive time.Time
	// Budget is nil if there is none.
	Budget *Budget
	Plans  []Plan
}

// A Row is what some calls have cost in the month, and will have by its end.
type Row struct {
	analyze.Group
	// End is nil where it cannot be projected.
	End *Range
}

// A Day is what one day has cost, and what it is still expected to.
type Day struct {
	Date        time.Time
	Cost, Ahead transcript.Money
}

// Make returns the forecast for the calls that a filter picks, whose Until is ignored.
// Its errors are mistakes in the filter or the dimensions.
func Make(l *ledger.Ledger, filter analyze.Filter, o Options) (*Forecast, error) {
	spent, err := gather(l, filter, &o)
	if err != nil {
		return nil, err
	}
	f, begin := &Forecast{At: o.At, Month: spent.month}, o.At
	if first := l.Begins(); first != 0 {
		begin = time.UnixMilli(int64(max(first, filter.Since))).In(o.At.Location())
		f.RecordsBegin = dayOf(begin).date()
	}
	c := newCalendar(begin, o.At)
	f.measure(&c, spent.whole)
	f.Whole = f.project(&c, spent.whole)
	for _, part := range spent.byRow {
		f.Rows = append(f.Rows, f.project(&c, part))
	}
	f.arrangeRows()
	if o.Budget > 0 {
		f.Budget = f.budget(o.Budget)
	}
	for agent, fee := range o.Fees {
		// A filter may leave out a plan's agent altogether, which does not make the plan worthless.
		if part := spent.byAgent[agent]; part != nil || len(filter.Where) == 0 {
			f.Plans = append(f.Plans, newPlan(agent, fee, f.project(&c, cmp.Or(part, newPart(nil))), l.Options.Prices.Discount()))
		}
	}
	slices.SortFunc(f.Plans, func(a, b Plan) int { return cmp.Compare(a.Agent, b.Agent) })
	return f, nil
}

// measure sets the status, the pace and the days.
func (f *Forecast) measure(c *calendar, whole *part) {
	f.PaceDays, f.ActiveDays = int(c.today-c.paceFrom), whole.days.activeDays(c.paceFrom, c.today)
	var usual pace
	switch {
	case whole.isUnpriced():
		f.Status = Unpriced
	case c.today >= c.end:
		f.Status = MonthOver
	case f.PaceDays < LeastDays || f.ActiveDays < LeastActiveDays:
		f.Status = TooFewDays
	default:
		usual = whole.days.paceOver(c.paceFrom, c.today)
		f.Status, f.Weekday, f.Weekend = Projected, nearest(usual[weekday].mean), nearest(usual[weekend].mean)
	}
	for d := c.first; d < c.end; d++ {
		f.Days = append(f.Days, Day{Date: d.date(), Cost: whole.days[d], Ahead: nearest(usual[d.kind()].mean * c.left(d))})
	}
	for d, cost := range whole.days {
		if cost > 0 && d.date().After(f.LastActive) {
			f.LastActive = d.date()
		}
	}
}

func (f *Forecast) project(c *calendar, p *part) Row {
	row := Row{Group: p.month}
	if p.isUnpriced() {
		return row
	}
	// What has not been used in this month has cost nothing, which is not the same as an unknown cost.
	row.Priced = true
	switch f.Status {
	case MonthOver:
		row.End = &Range{row.Cost, row.Cost, row.Cost}
	case Projected:
		rest := p.days.rest(c)
		row.End = &Range{row.Cost + rest.Likely, row.Cost + rest.Low, row.Cost + rest.High}
	case TooFewDays, Unpriced:
	}
	return row
}

// arrangeRows drops the rows that have no part in the month, and sorts the others. The first is given
// the billionths that were lost in rounding.
func (f *Forecast) arrangeRows() {
	end := func(r Row) transcript.Money { return cmp.Or(r.End, &Range{Likely: r.Cost}).Likely }
	f.Rows = slices.DeleteFunc(f.Rows, func(r Row) bool { return r.Priced && end(r) == 0 && r.TotalTokens == 0 && r.Calls == 0 })
	slices.SortFunc(f.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(end(b), end(a)), slices.Compare(a.Values, b.Values)) })
	if len(f.Rows) == 0 || f.Rows[0].End == nil {
		return
	}
	top := f.Rows[0].End
	top.Likely = end(f.Whole)
	for _, row := range f.Rows[1:] {
		top.Likely -= end(row)
	}
	top.Low, top.High = min(top.Low, top.Likely), max(top.High, top.Likely)
}
