package hook

import (
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A budget is a limit on the spend of one session or one day.
type budget struct {
	// setting is its key in config.toml, and subject names what has spent the money.
	setting, subject string
	// scope is the session's id, or the date.
	scope string
	limit transcript.Money
	spent analyze.Spend
}

// budgets returns those that are set, and that something is known about.
func (s *situation) budgets() []budget {
	var all []budget
	if limit := s.guard.SessionBudget; limit > 0 && s.Session != nil {
		all = append(all, budget{"guard.session_budget", "This session has", s.sessionID(), limit, s.Session.Spend})
	}
	if limit := s.guard.DailyBudget; limit > 0 && s.Ledger != nil {
		today := current.Today(s.Ledger, s.time())
		today.LowerBound = today.LowerBound || s.Problem != nil
		all = append(all, budget{"guard.daily_budget", "Today's sessions have", s.now.Format(time.DateOnly), limit, today})
	}
	return all
}

func (b *budget) isExceeded() bool { return b.spent.Cost > b.limit }

// name tells the budget from every other. A new day or a new limit makes a new budget.
func (b *budget) name() string { return b.setting + " " + b.scope + " " + b.limit.String() }

// judgePrompt blocks a prompt the first time that its text meets an exceeded budget. Sending it again
// is the person's consent, to the prompt and to the turn that it starts.
func (s *situation) judgePrompt() reply {
	all := s.budgets()
	exceeded := slices.DeleteFunc(slices.Clone(all), func(b budget) bool { return !b.isExceeded() })
	if len(exceeded) == 0 {
		return tell(append(s.doubts(all), s.warnings()...)...)
	}
	isNew, err := s.markEach(exceeded, func(b *budget) mark { return markOf("blocked", b.name(), s.Prompt.Value) })
	if err == nil && !isNew {
		// If this fails, then so does the mark without which no turn is ended.
		_, _ = s.markEach(exceeded, s.consent)
		return reply{}
	}
	notices := append(s.describeExcesses(exceeded), s.warnings()...)
	if err != nil {
		// A block that is not remembered would meet every later try as well.
		return tell(append(notices, "The prompt was not blocked, since that cannot be recorded: "+err.Error())...)
	}
	return block(append(notices, "Nothing was sent. To go on, send the same prompt again.")...)
}

// judgeTool ends a turn that has run past a budget without the person's consent. Where the client does
// not allow that, it tells the person once in the turn.
func (s *situation) judgeTool() reply {
	exceeded := slices.DeleteFunc(s.budgets(), func(b budget) bool { return !b.isExceeded() || s.marks.has(s.consent(&b)) })
	isNew, err := s.markEach(exceeded, func(b *budget) mark {
		return markOf("passed", b.name(), s.sessionID(), s.TurnID.Value, s.PromptID.Value)
	})
	switch {
	case len(exceeded) == 0 || err != nil:
		// Where nothing can be recorded, the person could not consent, and every turn would be ended.
		return reply{}
	case s.client.Hooks.EndsTurns:
		return endTurn(append(s.describeExcesses(exceeded), "The turn ends after this tool. To go on, send a prompt twice, or raise the budget.")...)
	case isNew:
		return tell(append(s.describeExcesses(exceeded), "This turn goes on unless you interrupt it.")...)
	default:
		return reply{}
	}
}

// consent says that the person chose to work on past a budget in this session. It need never be taken
// back, since every later prompt is judged before its turn begins.
func (s *situation) consent(b *budget) mark { return markOf("consent", b.name(), s.sessionID()) }

// markEach records a mark for each budget, and reports whether any of them is new.
func (s *situation) markEach(budgets []budget, markFor func(*budget) mark) (isNew bool, err error) {
	for i := range budgets {
		added, err := s.marks.add(markFor(&budgets[i]))
		if err != nil {
			return false, err
		}
		isNew = isNew || added
	}
	return isNew, nil
}

// doubts says why budgets that seem to hold may not.
func (s *situation) doubts(budgets []budget) []string {
	var notices []string
	if s.Problem != nil && s.guard.DailyBudget > 0 {
		notices = append(notices, "guard.daily_budget leaves out the other sessions: "+s.Problem.Error())
	}
	for _, b := range budgets {
		if unpriced := b.spent.UnpricedTokens; unpriced > 0 && s.once(markOf("unpriced", b.name())) {
			notices = append(notices, fmt.Sprintf("%s leaves out %s tokens that have no price; run convo doctor", b.setting, report.Quantity(unpriced)))
		}
	}
	return notices
}

func (s *situation) describeExcesses(budgets []budget) []string {
	var notices []string
	for _, b := range budgets {
		notices = append(notices, s.inCurrency(report.Phrase("%s cost %s, which is over the budget of %s (%s)",
			report.Text(b.subject), view.Cost(&b.spent), report.Money(b.limit).WithDollars(), report.Text(b.setting)))+".")
	}
	return notices
}
