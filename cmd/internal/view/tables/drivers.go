package tables

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/drivers"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A billChange is how the whole bill changed from one period to the next, and why.
type billChange struct {
	*analyze.Change
	before, now drivers.Work
	drivers     []drivers.Driver
}

func newBillChange(c *Comparison) *billChange {
	b := &billChange{Change: c.whole(), before: drivers.PricedWork(c.Previous), now: drivers.PricedWork(c.View)}
	b.drivers = drivers.Between(b.before, b.now)
	return b
}

// explained reports whether the drivers tell people anything, which takes a cost in both periods.
func (b *billChange) explained() bool { return b.before.Cost > 0 && b.now.Cost > 0 }

// sentences answer "why did my bill change?" and, with the cost of a turn, "did my change work?"
func (b *billChange) sentences() []report.Cell {
	before, now := view.CostOrZero(&b.Previous), view.CostOrZero(&b.Spend)
	switch {
	case !view.CostKnown(&b.Previous):
		return view.Sentence("The change is unknown, as no usage of the earlier period has a price.")
	case !view.CostKnown(&b.Spend):
		return view.Sentence("The change is unknown, as no usage of the later period has a price.")
	case b.before.Cost == 0 && b.now.Cost == 0:
		return view.Sentence("Nothing was spent in either period.")
	case b.before.Cost == 0:
		return view.Sentence("The bill is %, and nothing was spent in the period before.", now.In(report.Strong))
	case b.now.Cost == 0:
		return view.Sentence("Nothing was spent, against % in the period before.", before)
	}
	return slices.Concat(view.Sentence("The bill "), movement(b.before.Cost, b.now.Cost, before, now), b.causes(), view.Sentence("."), b.turnSentence())
}

// movement words a change, as in "rose 50%, from $2.00 to $3.00".
func movement(from, to transcript.Money, before, now report.Cell) []report.Cell {
	if before.String() == now.String() {
		return view.Sentence("stayed at %", now)
	}
	share := report.Share(math.Abs(float64(to-from)) / float64(from)).String()
	verb := report.Text("rose " + share).In(report.Bad)
	if to < from {
		verb = report.Text("fell " + share).In(report.Good)
	}
	return view.Sentence("%, from % to %", verb, before, now)
}

// causes names the one or two drivers that moved the bill most, and one that worked against them.
// It names none if a source lacks a count, since a driver then holds the part of another.
func (b *billChange) causes() []report.Cell {
	if slices.ContainsFunc(b.drivers, func(d drivers.Driver) bool { return d.Previous == nil || d.Current == nil }) {
		return nil
	}
	// A driver is worth a mention from a third of the size of the largest.
	const minorShare = 3
	bySize := slices.SortedStableFunc(slices.Values(b.drivers), func(x, y drivers.Driver) int { return cmp.Compare(y.Size(), x.Size()) })
	var with, against []string
	for _, d := range bySize {
		switch minor := d.Size() < bySize[0].Size()/minorShare; {
		case d.Delta == 0:
		case (d.Delta > 0) == (b.Delta > 0) && (with == nil || !minor && len(with) < 2):
			with = append(with, causeWords(&d))
		case (d.Delta > 0) != (b.Delta > 0) && against == nil && !minor:
			against = append(against, causeWords(&d))
		}
	}
	if b.Delta == 0 || with == nil {
		return nil
	}
	words := ", mainly because of " + view.Joined(with, "and")
	if against != nil {
		words += ", and despite " + against[0]
	}
	return []report.Cell{report.Text(words)}
}

func causeWords(d *drivers.Driver) string {
	words := [...]struct{ up, down string }{
		drivers.TurnCount:     {"more turns", "fewer turns"},
		drivers.CallsPerTurn:  {"more calls per turn", "fewer calls per turn"},
		drivers.TokensPerCall: {"more tokens per call", "fewer tokens per call"},
		drivers.PricePerToken: {"a higher price per token", "a lower price per token"},
	}[d.Factor]
	if d.Delta > 0 {
		return words.up
	}
	return words.down
}

func (b *billChange) turnSentence() []report.Cell {
	if b.before.Turns == 0 || b.now.Turns == 0 {
		return nil
	}
	before, now := b.before.Cost/transcript.Money(b.before.Turns), b.now.Cost/transcript.Money(b.now.Turns)
	money := report.Money
	if min(before, now) < transcript.Dollar/10 {
		money = report.FineMoney
	}
	return slices.Concat(view.Sentence(" The cost of a turn "), movement(max(1, before), now, money(before), money(now)), view.Sentence("."))
}

// RowSentence ends an opening with the two costs of a row. It is nil unless both are known and they differ.
func RowSentence(opening string, c *analyze.Change) []report.Cell {
	if !changeKnown(c) || c.Delta == 0 {
		return nil
	}
	return view.Sentence(" % from % to %.", report.Text(opening), view.CostOrZero(&c.Previous), view.CostOrZero(&c.Spend))
}

func plainWords(line []report.Cell) string {
	var words strings.Builder
	for _, cell := range line {
		words.WriteString(cell.String())
	}
	return words.String()
}

func (b *billChange) driverColumns() []report.Column[drivers.Driver] {
	type row = drivers.Driver
	headings := [...]string{"Turns", "Calls per turn", "Tokens per call", "Price per 1M tokens"}
	return []report.Column[row]{
		{Name: "driver", Heading: "Driver", Cell: func(d *row) report.Cell { return report.Text(d.Factor.String()).Shown(headings[d.Factor]) }},
		{Name: "previous", Heading: "Previous", Cell: func(d *row) report.Cell {
			return factorCell(d.Factor, d.Previous).If(d.Previous != nil && view.CostKnown(&b.Previous))
		}},
		{Name: "current", Heading: "Current", Cell: func(d *row) report.Cell {
			return factorCell(d.Factor, d.Current).If(d.Current != nil && view.CostKnown(&b.Spend))
		}},
		{Name: "delta_usd", Heading: "Change", Cell: func(d *row) report.Cell { return signed(report.Money(d.Delta), d.Delta).If(changeKnown(b.Change)) }},
	}
}

func factorCell(f drivers.Factor, value *float64) report.Cell {
	if value == nil {
		return report.Decimal(0).If(false)
	}
	const million = 1e6
	cell := report.Decimal(*value)
	switch f {
	case drivers.CallsPerTurn:
		return cell.Shown(strconv.FormatFloat(*value, 'f', 1, 64))
	case drivers.PricePerToken:
		return cell.ShownAs(report.Money(transcript.Money(*value * million * float64(transcript.Dollar))))
	default:
		return cell.Shown(report.Int(int64(math.Round(*value))).String())
	}
}
