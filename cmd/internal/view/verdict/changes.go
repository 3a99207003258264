package verdict

import (
	"fmt"
	"math/big"

	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// A change is one figure of a run beside that of its baseline.
type change struct {
	name, heading            string
	baseline, actual, change report.Cell
}

// changeTable sets tokens and the cached share beside the cost, so that a reader can see whether a
// rise came from more work or from a cold cache.
func changeTable(v *gate.Verdict) report.Table {
	var rows []change
	if before, now := v.Baseline.Bill, v.Bill; before != nil {
		mean := func(name, heading string, metric gate.Metric) change {
			cell := func(b *gate.Bill) report.Cell {
				return amountCell(metric, b.Mean(metric)).Marked(false, b.LowerBound || metric == gate.Cost && b.UnpricedTokens > 0)
			}
			return change{name, heading, cell(before), cell(now), percentCell(gate.Change(before.Mean(metric), now.Mean(metric)), "%")}
		}
		var points *big.Rat
		if before.CachedShare() != nil && now.CachedShare() != nil {
			points = new(big.Rat).Sub(now.CachedShare(), before.CachedShare())
		}
		rows = []change{
			mean(view.CostField, "Cost per session", gate.Cost),
			mean("tokens", "Tokens per session", gate.Tokens),
			{"cached_share", "Cached share", shareCell(before.CachedShare()), shareCell(now.CachedShare()), percentCell(points, " points")},
		}
	}
	return report.TableOf([]report.Column[change]{
		{Name: "name", Heading: "Figure", Cell: func(c *change) report.Cell { return report.Text(c.name).Shown(c.heading) }},
		{Name: "baseline", Heading: "Baseline", Cell: func(c *change) report.Cell { return c.baseline }},
		{Name: "actual", Heading: "Actual", Cell: func(c *change) report.Cell { return c.actual }},
		{Name: "change_percent", Heading: "Change", Cell: func(c *change) report.Cell { return c.change }},
	}, rows)
}

func percentCell(share *big.Rat, unit string) report.Cell {
	if share == nil {
		return report.Decimal(0).If(false)
	}
	percent := hundredths(new(big.Rat).Mul(share, big.NewRat(100, 1)))
	if percent == 0 {
		return report.Decimal(0).Shown("0" + unit)
	}
	return report.Decimal(percent).Shown(fmt.Sprintf("%+.1f%s", percent, unit))
}
