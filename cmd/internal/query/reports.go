package query

import (
	"context"
	"fmt"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view/quota"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Reports returns the table of reports, in the order in which help lists them. Every front end
// takes its reports from here.
func Reports() []Report {
	return []Report{
		{
			Name: "stats", Topic: Cost,
			Short: "The overview, or any breakdown with --by",
			Long: `Show the bill on one screen: what the agents were doing, what they paid to send,
the top prompts, and what is worth a look. With --by, break the bill down.`,
			Example: `  convo stats --since today
  convo stats --by project,model
  convo stats --by branch --project billing
  convo stats --since 7d --compare previous --by model
  convo stats --compare 2026-12-18
  convo stats --format html > bill.html`,
			Own: []Param{
				byParam("a row for each value of `DIMENSION[,...]`: " + strings.Join(analyze.Dimensions(), ", ")),
				compareParam(),
			},
			check: checkCompare, fields: statsFields, build: buildStats,
		},
		periodReport("daily", "day", "The cost of each day"),
		periodReport("weekly", "week", "The cost of each week, from Monday"),
		periodReport("monthly", "month", "The cost of each month"),
		forecastReport(),
		{
			Name: "sessions", Topic: Cost,
			Short: "The most expensive sessions",
			Long: `List sessions, most expensive first. A session's cost includes its subagents'.
Its id, as shown, is what --session and 'convo show' take.`,
			Example: `  convo sessions --since 7d
  convo sessions --project billing --sort start:desc
  convo sessions --json --top 5`,
			fields: fixed(tables.SessionFields), build: from(tables.Sessions),
		},
		{
			Name: "turns", Topic: Cost,
			Short: "The cost of each prompt",
			Long: `List prompts, most expensive first. A turn is one prompt that a person typed and
all the work until the next, subagents included. 'convo show SESSION --turn N'
opens one.`,
			Example: `  convo turns --since yesterday
  convo turns --session last --sort turn:asc
  convo turns --where outcome=interrupted`,
			fields: fixed(tables.TurnFields), build: from(tables.Turns),
		},
		{
			Name: "calls", Topic: Cost,
			Short: "Each request to a model",
			Long: `List billed requests, each once. A table starts with the most expensive; JSON
and CSV are in order of time.`,
			Example: `  convo calls --session last --sort time --top all
  convo calls --sort time:desc
  convo calls --format ndjson > calls.ndjson`,
			fields: fixed(tables.CallFields), build: from(tables.Calls),
		},
		searchReport(),
		{
			Name: "show", Topic: Cause, Operand: "SESSION",
			Short: "One session in depth, turn by turn",
			Long: `Show one session: where it came from, its task list, how its context grew, and
what each turn cost. SESSION is the start of a session's or subagent's id, or
"last". --sort and --top arrange the list of turns.`,
			Example: `  convo show last
  convo show cd613e30 --turn 4
  convo show cd613e30 --turn 4 --full | less
  convo show last --project billing --format html > session.html`,
			Own: []Param{
				turnParam("open turn `N`: its steps or, if it is long, a summary"),
				switchParam("full", "show every step, and clip no text", func(q *Query) *bool { return &q.Full }),
			},
			check: checkShow, fields: fixed(tables.TurnFields), prepare: prepareShow, build: buildShow,
		},
		{
			Name: "tools", Topic: Cause,
			Short: "The bill by activity: what the agent was doing",
			Long: `Split the bill by activity. A call's cost goes to the tools that it invoked, in
equal shares. A bucket is a kind of tool, and its labels are the programs, file
extensions, servers or skills within it.`,
			Example: `  convo tools --since 7d
  convo tools --bucket bash
  convo tools --sort errors
  convo tools --since 7d --compare previous`,
			Own:   []Param{bucketParam("open one `BUCKET`: "), compareParam()},
			check: checkCompare, fields: comparableFields(tables.ToolFields), build: buildTools,
		},
		{
			Name: "context", Topic: Cause,
			Short: "The bill by context: what you were paying to send",
			Long: `Split the bill by what was in the prompt. Each call pays again for everything
still there: instructions, tool definitions, earlier replies and tool results.`,
			Example: `  convo context --since 7d
  convo context --part instructions
  convo context --session last
  convo context --part instructions --compare 2026-12-18`,
			Own:   []Param{ChoiceParam("part", "open one `PART`: ", func(q *Query) *string { return &q.Part }, namesUpTo(transcript.PartFees)...), compareParam()},
			check: checkCompare, fields: comparableFields(tables.ContextFields), build: buildContext,
		},
		{
			Name: "results", Topic: Cause,
			Short: "The tool results that cost most to carry",
			Long: `List tool results by their carry. A result stays in the prompt, so every later
call pays for it again until a compaction drops it.`,
			Example: `  convo results --since today
  convo results --session last --sort size
  convo results --bucket read
  convo results --project billing --json`,
			Own:    []Param{bucketParam("list only the results of one `BUCKET`: ")},
			fields: fixed(tables.ResultFields),
			build: func(_ context.Context, s *Selection) (report.Document, error) {
				return tables.Results(&s.Request, s.Query.Bucket)
			},
		},
		stepsReport(),
		{
			Name: "cache", Topic: Cause,
			Short: "The cache's hit rate, and each miss with its cause",
			Long: `Show whether the prompt cache paid off: the hit rate, the bill had every write
been for 5 minutes or for 1 hour, and each miss with what it cost over a hit.`,
			Example: `  convo cache --since 7d
  convo cache --session last --sort time`,
			fields: fixed(tables.MissFields), build: from(tables.Cache),
		},
		{
			Name: "subagents", Topic: Cause,
			Short: "The tree of subagents and their cost",
			Long: `List subagents, each followed by those that it started. One that was started and
left no usage is shown as missing.`,
			Example: `  convo subagents --session last
  convo subagents --sort own_cost`,
			fields: fixed(tables.SubagentFields), build: from(tables.Subagents),
		},
		{
			Name: "compactions", Topic: Cause,
			Short: "Each compaction, with its sizes and cost",
			Long: `List the times that a conversation was replaced by a summary, with the context's
size before and after, and the cost of the call that wrote the summary.`,
			Example: `  convo compactions --since 30d
  convo compactions --sort cost`,
			fields: fixed(tables.CompactionFields), build: from(tables.Compactions),
		},
		adviseReport(),
		whatIfReport(),
		limitsReport(),
		{
			Name: "blocks", Topic: Now,
			Short: "Five-hour windows, and the usage limits that were logged",
			Long: `Cut the calls into five-hour windows, as subscriptions do, and show the pace of
each and where the active one is heading. These windows are an estimate:
'convo limits' has the provider's own.`,
			Example: `  convo blocks --since today
  convo blocks --agent claude --reverse --top 1 --json`,
			fields: fixed(quota.BlockFields),
			build: func(_ context.Context, s *Selection) (report.Document, error) {
				return quota.Blocks(&s.Request, limits.Latest(s.Data.Ledger, s.Filter, 0, timeOf(s.Now)), timeOf(s.Now))
			},
		},
	}
}

// periodReport returns daily, weekly or monthly, which are breakdowns by one dimension of time.
func periodReport(name, dimension, short string) Report {
	dimensions := func(q *Query) []string { return distinct(append([]string{dimension}, q.By...)) }
	return Report{
		Name: name, Topic: Cost,
		Short: short,
		Example: fmt.Sprintf(`  convo %[1]s --since 2026-12
  convo %[1]s --by model --tz Europe/Berlin
  convo %[1]s --format csv > %[1]s.csv`, name),
		Own:    []Param{byParam("split each " + dimension + " by `DIMENSION[,...]`, as stats does")},
		fields: func(q *Query) []string { return tables.BreakdownFields(dimensions(q)) },
		build: func(_ context.Context, s *Selection) (report.Document, error) {
			return tables.Breakdown(&s.Request, dimensions(&s.Query))
		},
	}
}
