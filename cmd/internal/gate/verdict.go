package gate

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A Status is the outcome of one check, or of them all.
type Status string

// The statuses.
const (
	Pass      Status = "pass"
	Fail      Status = "fail"
	Undecided Status = "undecided"
)

// MaxIncrease names the check against a baseline.
const MaxIncrease = "max_increase"

// A Check is one limit, and how the bill stands to it.
type Check struct {
	// Name is that of the limit's flag, in snake case.
	Name   string
	Metric Metric
	// Limit, Actual and Baseline are all amounts of Metric, and nil where there is none.
	Limit, Actual, Baseline *big.Rat
	// Partial says that Actual may leave something out.
	Partial bool
	Status  Status
	// Reason is empty for a pass on whole data. That of an undecided check says what to do.
	Reason string
}

// A Verdict is the checks of one bill, with what they were made from.
type Verdict struct {
	Limits   Limits
	Bill     *Bill
	Baseline Baseline
	Checks   []Check
}

// Judge makes a check for each limit. The baseline matters only to a limit on the increase.
func Judge(bill *Bill, baseline Baseline, limits Limits) *Verdict {
	v := &Verdict{Limits: limits, Bill: bill, Baseline: baseline}
	var top *big.Rat
	if bill.Total(Cost) != nil {
		top = whole(bill.TopSession)
	}
	for _, c := range []Check{
		{Name: "max_cost", Metric: Cost, Limit: limits.Cost, Actual: bill.Total(Cost)},
		{Name: "max_session_cost", Metric: Cost, Limit: limits.SessionCost, Actual: top},
		{Name: "max_tokens", Metric: Tokens, Limit: limits.Tokens, Actual: bill.Total(Tokens)},
	} {
		if c.Limit != nil {
			v.Checks = append(v.Checks, v.judge(c))
		}
	}
	if limits.Increase != nil {
		v.Checks = append(v.Checks, v.judgeIncrease())
	}
	return v
}

// Status is that of the worst check. A proven breach outweighs what could not be decided.
func (v *Verdict) Status() Status {
	for _, status := range []Status{Fail, Undecided} {
		if slices.ContainsFunc(v.Checks, func(c Check) bool { return c.Status == status }) {
			return status
		}
	}
	return Pass
}

const (
	noUsage       = "no usage was found: check that the agent ran, that its log is among the paths, and that no filter leaves it out"
	orAllow       = "; or judge on what is known with --allow-incomplete"
	remake        = ": make one from a whole, priced run with convo check --json"
	judgedOnKnown = "judged on what is known: "
)

// judge sets an amount against its limit. Missing usage could only raise the amount, so a
// bill that is over the limit fails even if it is incomplete.
func (v *Verdict) judge(c Check) Check {
	var causes, advice []string
	for _, gap := range v.Bill.gaps(c.Metric) {
		causes, advice = append(causes, gap.cause), append(advice, gap.cause+": "+gap.remedy)
	}
	c.Partial = causes != nil
	switch {
	case v.Bill.unused(c.Metric):
		return c.is(Undecided, strings.Join(append([]string{noUsage}, advice...), "; "))
	case c.Actual != nil && c.Actual.Cmp(c.Limit) > 0:
		return c.is(Fail, c.excess())
	case !c.Partial:
		return c.is(Pass, "")
	case v.Limits.AllowIncomplete:
		return c.is(Pass, judgedOnKnown+strings.Join(causes, "; "))
	case c.Actual == nil:
		return c.is(Undecided, "the cost is unknown, as "+strings.Join(advice, "; ")+orAllow)
	default:
		return c.is(Undecided, "the figure is only a lower bound, as "+strings.Join(advice, "; ")+orAllow)
	}
}

// judgeIncrease sets the mean for each session against the baseline's, raised by the allowed share.
func (v *Verdict) judgeIncrease() Check {
	metric, allow := v.Limits.Metric, v.Limits.AllowIncomplete
	c := Check{Name: MaxIncrease, Metric: metric, Actual: v.Bill.Mean(metric), Partial: v.Bill.gaps(metric) != nil}
	fault, partial := v.Baseline.fault(metric)
	switch {
	case fault != "" && !partial:
		return c.is(Undecided, "the baseline "+fault+remake)
	case fault != "" && !allow:
		return c.is(Undecided, "the baseline "+fault+remake+orAllow)
	}
	c.Baseline = v.Baseline.Bill.Mean(metric)
	c.Limit = new(big.Rat).Add(whole(1), v.Limits.Increase)
	c.Limit.Mul(c.Limit, c.Baseline)

	c = v.judge(c)
	switch {
	case fault != "" && c.Reason == "":
		return c.is(c.Status, judgedOnKnown+"the baseline "+fault)
	case fault != "":
		return c.is(c.Status, c.Reason+"; the baseline "+fault)
	case c.Status != Fail || allow:
		return c
	case v.Bill.worstLoss() == lossSessions:
		return c.is(Undecided, "the mean is over the limit, but sessions that were not read may lower it: see the warnings on stderr, and give every source whole"+orAllow)
	case v.Baseline.Bill.worstLoss() != lossNone:
		return c.is(Undecided, "the mean is over the limit, but the baseline was made from damaged sources"+remake+orAllow)
	default:
		return c
	}
}

func (c Check) is(status Status, reason string) Check {
	c.Status, c.Reason = status, reason
	return c
}

// excess says by how much the limit was passed, since the rounded figures may look equal.
func (c Check) excess() string {
	over := max(1, Round(new(big.Rat).Sub(c.Actual, c.Limit)))
	words := "over the limit by "
	if c.Partial {
		words += "at least "
	}
	switch {
	case c.Metric == Cost && transcript.Money(over) < transcript.Dollar/10_000:
		return words + "$" + transcript.Money(over).String()
	case c.Metric == Cost:
		return words + report.FineMoney(transcript.Money(over)).String()
	case over == 1:
		return words + "1 token"
	default:
		return words + strconv.FormatInt(over, 10) + " tokens"
	}
}
