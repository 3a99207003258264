package query

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/advice"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view/saving"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/report"
)

func whatIfReport() Report {
	return Report{
		Name: "whatif", Topic: Change,
		Short: "The bill for the same work under another setting",
		Long: `Replay your sessions under other settings, and show what the same work would have
cost. Settings combine in one replay. End a value with @AGENT to change one agent
only, as in --compact-at 160k@claude or --standard-tier=@codex.`,
		Example: `  convo whatif --compact-at 120k --since 30d
  convo whatif --cap-results 4k --cache-ttl 1h --by project
  convo whatif --subagent-model claude-sonnet-5-6@claude --since 7d`,
		Own:    append(leverParams(), byParam("a row for each value of `DIMENSION[,...]` (default session): "+strings.Join(analyze.Dimensions(), ", "))),
		check:  checkWhatIf,
		fields: func(q *Query) []string { return saving.WhatIfFields(q.whatIfDimensions()) },
		prepare: func(q *Query, r *Reader) error {
			set, _ := q.leverSet() // The query has been checked.
			return asUsage(advice.CheckModels(set, r.Analyze.Prices, parse.Clients()))
		},
		build: buildWhatIf,
	}
}

func adviseReport() Report {
	return Report{
		Name: "advise", Topic: Change,
		Short: "What to change, with the saving on your own sessions",
		Long: `Try every setting on your sessions, and list those that would have saved most,
with the text to paste and what you give up. Each figure is that of 'convo whatif',
for the same work. convo never edits an agent's files.`,
		Example: `  convo advise --since 30d
  convo advise --agent claude --project billing
  convo advise --json`,
		fields: fixed(saving.AdviceFields),
		build:  from(saving.Advice),
	}
}

// advise searches the picked calls for what to change.
func (s *Selection) advise() *advice.Plan {
	search := advice.Search{Clients: parse.Clients(), Since: s.Filter.Since, Until: s.Filter.Until, Now: timeOf(s.Now)}
	if working := s.Data.Reader.runner.Working; working != nil {
		var finish func()
		search.Progress, finish = working("Trying settings")
		defer finish()
	}
	return new(advice.Advise(s.View, search))
}

func checkWhatIf(q *Query, _ time.Time) error {
	for _, l := range q.Levers {
		if trim, isTrim := l.Change.(lever.Trim); isTrim && q.NoText && mask.WithoutFolders(trim.File) != trim.File {
			return exit.Usagef("with --no-text a file is known only by its name: use --trim %s=%g", mask.WithoutFolders(trim.File), trim.Percent)
		}
	}
	_, err := q.leverSet()
	return err
}

func buildWhatIf(_ context.Context, s *Selection) (report.Document, error) {
	set, err := s.Query.leverSet()
	if err != nil {
		return report.Document{}, err
	}
	dimensions := s.Query.whatIfDimensions()
	replay, err := advice.WhatIf(s.View, parse.Clients(), set, dimensions...)
	if err != nil {
		return report.Document{}, asUsage(err)
	}
	return saving.WhatIf(&s.Request, &replay, dimensions)
}

func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return exit.Usagef("%w", err)
}

func (q *Query) leverSet() (lever.Set, error) {
	set, err := lever.NewSet(q.Levers...)
	return set, asUsage(err)
}

func (q *Query) whatIfDimensions() []string {
	if len(q.By) == 0 {
		return []string{"session", "agent", "project"}
	}
	return distinct(q.By)
}

// leverParams returns a parameter for each lever.
func leverParams() (params []Param) {
	for _, flag := range lever.Flags() {
		isFlag := func(l lever.Lever) bool { return l.Flag() == flag.Name }
		p := Param{
			Name: flag.Name, Usage: flag.Usage, Kind: List,
			Set: func(q *Query, text string) error {
				if flag.Switch && text == "false" {
					q.Levers = slices.DeleteFunc(slices.Clone(q.Levers), isFlag)
					return nil
				}
				l, err := flag.Parse(text, parse.Agents())
				if err == nil {
					q.Levers = appended(q.Levers, l)
				}
				return err
			},
			Get: func(q *Query) (values []string) {
				for _, l := range q.Levers {
					if isFlag(l) {
						values = append(values, l.Value())
					}
				}
				return values
			},
		}
		if flag.Switch {
			p.Kind = Switch
		}
		params = append(params, p)
	}
	return params
}
