package query

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// GlobalParams returns the parameters that every command takes.
func GlobalParams() []Param {
	params := []Param{
		textParam("tz", "read and show dates in `ZONE`, such as Europe/Berlin (also --timezone)",
			func(q *Query) *string { return &q.ZoneName },
			func(name string) error {
				_, err := period.Zone(name, time.UTC)
				return err
			}),
		switchParam("no-history", "neither read nor write the history", func(q *Query) *bool { return &q.NoHistory }),
	}
	for i := range params {
		params[i].Global = true
	}
	return params
}

// SourceParams returns the parameters that say what to read and how to price it.
func SourceParams() []Param {
	return []Param{
		PricesParam(),
		textParam("assume-model", "price usage that names no model as model `ID`", func(q *Query) *string { return &q.AssumeModel }, nil),
		switchParam("demo", "use built-in sample data in place of your transcripts", func(q *Query) *bool { return &q.Demo }),
		StrictParam(),
	}
}

// PricesParam returns the parameter that names price files.
func PricesParam() Param {
	return listParam("prices", "override built-in prices with those in `FILE`", func(q *Query) *[]string { return &q.PriceFiles })
}

// StrictParam returns the parameter that makes a warning a failure.
func StrictParam() Param {
	return switchParam("strict", "fail if there is any warning", func(q *Query) *bool { return &q.Strict })
}

// NoTextParam returns the parameter that leaves the transcripts' text out.
func NoTextParam() Param {
	return switchParam("no-text", "leave out prompts, replies, titles, commands and paths", func(q *Query) *bool { return &q.NoText })
}

// FormatParam returns the parameter that chooses among formats, or among the usual five if none is given.
func FormatParam(formats ...report.Format) Param {
	if len(formats) == 0 {
		formats = usualFormats()
	}
	return ChoiceParam("format", "print as `FORMAT`: ", func(q *Query) *report.Format { return &q.Format }, formats...)
}

func usualFormats() []report.Format {
	return []report.Format{report.Terminal, report.JSON, report.NDJSON, report.CSV, report.Markdown}
}

// ReportFormats returns the formats that every report can be written in.
func ReportFormats() []report.Format { return append(usualFormats(), report.HTML) }

// OrderParams returns the parameters that order rows and keep the first few.
func OrderParams() []Param {
	return []Param{
		textParam("sort", "order rows by `FIELD`, such as cost, tokens or time; add :asc or :desc", func(q *Query) *string { return &q.Order.Sort }, nil),
		switchParam("reverse", "reverse the order", func(q *Query) *bool { return &q.Order.Reverse }),
		numberParam("top", "keep the first `N` rows, or \"all\" (tables show 20, other formats all)", func(q *Query) **int { return &q.Order.Top }, parseTop),
	}
}

func parseTop(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if text != "all" && (err != nil || n < 0) {
		return 0, errors.New("want a number of rows, such as 10, or 0 or \"all\" for every row")
	}
	return n, nil
}

// FilterParams returns the parameters that pick calls.
func FilterParams() []Param {
	var params []Param
	for _, s := range shorthands() {
		params = append(params, s.param())
	}
	return append(params,
		turnParam("only turn `N` of the session that --session names"),
		whereParam(),
		textParam("since", "from `DATE`: 2026-12-24, 2026-12, today, this-week, last-month, 2w, 7d, 12h, RFC 3339",
			func(q *Query) *string { return &q.Since }, period.CheckForm).suggesting("today", "yesterday", "this-week", "last-week", "this-month", "last-month", "7d", "30d"),
		textParam("until", "up to and including `DATE`",
			func(q *Query) *string { return &q.Until }, period.CheckForm).suggesting("today", "yesterday", "last-week", "last-month"),
	)
}

// A shorthand is a parameter such as --project NAME, which stands for --where project=NAME.
type shorthand struct {
	dimension, usage string
	// commas says that one value may list several, as in --agent claude,codex.
	commas bool
}

func shorthands() []shorthand {
	return []shorthand{
		{dimension: "agent", usage: "only the agent `NAME`", commas: true},
		{dimension: "project", usage: "only the project `NAME`"},
		{dimension: "branch", usage: "only calls made on the branch `NAME`"},
		{dimension: "model", usage: "only the model `ID`", commas: true},
		{dimension: "session", usage: "only the session whose `ID` starts so, or \"last\""},
	}
}

func (s shorthand) values(text string) []string {
	if !s.commas {
		return []string{text}
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

// writes reports whether the shorthand can stand for a condition.
func (s shorthand) writes(c analyze.Condition) bool {
	return c.Dimension == s.dimension && slices.Equal(s.values(c.Value), []string{c.Value})
}

func (s shorthand) param() Param {
	return Param{
		Name: s.dimension, Usage: s.usage, Kind: List,
		Set: func(q *Query, text string) error {
			for _, value := range s.values(text) {
				q.Where = appended(q.Where, analyze.Condition{Dimension: s.dimension, Value: value})
			}
			return nil
		},
		Get: func(q *Query) (values []string) {
			for _, c := range q.Where {
				if s.writes(c) {
					values = append(values, c.Value)
				}
			}
			return values
		},
	}
}

func whereParam() Param {
	return Param{
		Name: "where", Usage: "only calls with `DIMENSION=VALUE`, such as bucket=bash", Kind: List,
		Set: func(q *Query, text string) error {
			dimension, value, found := strings.Cut(text, "=")
			if !found {
				return errors.New("want DIMENSION=VALUE, where DIMENSION is " + view.OneOf(analyze.Dimensions()))
			}
			q.Where = appended(q.Where, analyze.Condition{Dimension: dimension, Value: value})
			return nil
		},
		Get: func(q *Query) (values []string) {
			for _, c := range q.Where {
				if !slices.ContainsFunc(shorthands(), func(s shorthand) bool { return s.writes(c) }) {
					values = append(values, c.Dimension+"="+c.Value)
				}
			}
			return values
		},
	}
}

// byParam takes dimensions, several at once if commas part them. own are those that only this report has.
func byParam(usage string, own ...string) Param {
	return Param{
		Name: "by", Usage: usage, Kind: List, Suggestions: append(analyze.Dimensions(), own...),
		Set: func(q *Query, text string) error {
			for dimension := range strings.SplitSeq(text, ",") {
				dimension = strings.TrimSpace(dimension)
				if err := checkDimension(dimension, own...); err != nil {
					return err
				}
				q.By = appended(q.By, dimension)
			}
			return nil
		},
		Get: func(q *Query) []string { return unlessEmpty(strings.Join(q.By, ",")) },
	}
}

func bucketParam(usage string) Param {
	return ChoiceParam("bucket", usage, func(q *Query) *string { return &q.Bucket }, buckets()...)
}
