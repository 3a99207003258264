package forecast

import (
	"time"

	"github.com/convo/convo/parse/transcript"
)

// A BudgetStatus says how the month stands to its budget.
type BudgetStatus string

// The statuses of a budget. It is Unknown while some is left and the month's end cannot be projected.
const (
	Spent   BudgetStatus = "spent"
	RunsOut BudgetStatus = "runs_out"
	Lasts   BudgetStatus = "lasts"
	Unknown BudgetStatus = "unknown"
)

// A Budget is the most that the month should cost.
type Budget struct {
	Amount transcript.Money
	Status BudgetStatus
	// Out is the date on which the bill reached the amount, or is expected to. Otherwise it is zero.
	Out time.Time
}

func (f *Forecast) budget(amount transcript.Money) *Budget {
	var sum transcript.Money
	for _, d := range f.Days {
		switch sum += d.Cost + d.Ahead; {
		case sum < amount:
		case f.Whole.Cost >= amount:
			return &Budget{amount, Spent, d.Date}
		default:
			return &Budget{amount, RunsOut, d.Date}
		}
	}
	if f.Whole.End == nil {
		return &Budget{Amount: amount, Status: Unknown}
	}
	return &Budget{Amount: amount, Status: Lasts}
}

// A Plan sets a subscription's fee beside what its agent's calls would have cost at list prices.
type Plan struct {
	Agent string
	Fee   transcript.Money
	// Value has no discount taken off.
	Value Row
}

func newPlan(agent string, fee transcript.Money, cost Row, discount float64) Plan {
	atListPrices := func(amount transcript.Money) transcript.Money { return nearest(float64(amount) / (1 - discount)) }
	value := cost
	if value.Cost = atListPrices(cost.Cost); cost.End != nil {
		value.End = &Range{atListPrices(cost.End.Likely), atListPrices(cost.End.Low), atListPrices(cost.End.High)}
	}
	return Plan{agent, fee, value}
}
