package config

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/convo/convo/parse/transcript"
)

const defaultWarnAbove = transcript.Dollar

// Guard holds the amounts at which convo hook steps in.
type Guard struct {
	// WarnAbove is the most that sending a conversation again may cost without a warning.
	WarnAbove transcript.Money
	// A budget is 0 where none is set.
	SessionBudget, DailyBudget transcript.Money
}

// HasBudget reports whether either budget is set.
func (g Guard) HasBudget() bool { return g.SessionBudget > 0 || g.DailyBudget > 0 }

// guardSettings is the shape of the table [guard].
type guardSettings struct {
	WarnAbove     dollars `toml:"warn_above"`
	SessionBudget budget  `toml:"session_budget"`
	DailyBudget   budget  `toml:"daily_budget"`
}

func (s *guardSettings) values() Guard {
	return Guard{WarnAbove: s.WarnAbove.amount, SessionBudget: s.SessionBudget.amount, DailyBudget: s.DailyBudget.amount}
}

// dollars is a struct for the same reason as discount.
type dollars struct{ amount transcript.Money }

// UnmarshalText reads 2.5 or "$2.50".
func (d *dollars) UnmarshalText(text []byte) error {
	number := strings.ReplaceAll(strings.TrimPrefix(string(text), "$"), "_", "")
	if d.amount.UnmarshalJSON([]byte(number)) != nil || d.amount < 0 {
		return unstable.NewParserError(text, "%q is not an amount of dollars; write a number such as 2.50", text)
	}
	return nil
}

// A budget is dollars that are not 0, which could mean either "spend nothing" or "no limit".
type budget dollars

// UnmarshalText reads an amount above 0.
func (b *budget) UnmarshalText(text []byte) error {
	if err := (*dollars)(b).UnmarshalText(text); err != nil || b.amount > 0 {
		return err
	}
	return unstable.NewParserError(text, "a budget must be more than 0; for no budget, remove the line")
}
