package cmd

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

// addFlags gives a command a flag for each parameter, but for the global ones, which the root has.
func addFlags(c *cobra.Command, q *query.Query, params ...query.Param) {
	for _, p := range params {
		if p.Global {
			continue
		}
		addFlag(c.Flags(), q, p)
		if p.Suggestions != nil {
			complete(c, p.Name, p.Suggestions...)
		}
		if p.Name == "format" {
			c.Flags().Bool("json", false, "the same as --format "+string(jsonFormat(c)))
		}
	}
}

// addPickingFlags gives a command that is no report the flags that say what to read, which calls to
// pick and which of the formats to print. Without formats it takes the usual ones.
func addPickingFlags(c *cobra.Command, q *query.Query, formats ...report.Format) {
	addFlags(c, q, slices.Concat(query.SourceParams(), query.FilterParams(), []query.Param{query.FormatParam(formats...)})...)
}

// addGlobalFlags gives every command the flags that are never out of place.
func addGlobalFlags(root *cobra.Command, con *console.Console, q *query.Query) {
	set := root.PersistentFlags()
	for _, p := range query.GlobalParams() {
		addFlag(set, q, p)
	}
	set.VarPF(set.Lookup("tz").Value, "timezone", "", "").Hidden = true
	set.BoolVar(&con.NoColor, "no-color", false, "print no colour")
}

func addFlag(set *pflag.FlagSet, q *query.Query, p query.Param) {
	flag := set.VarPF(&checkedValue{kind: p.Kind, set: func(text string) error { return p.Set(q, text) }}, p.Name, "", p.Usage)
	if p.Kind == query.Switch {
		flag.NoOptDefVal, flag.DefValue = "true", "false"
	}
}

// jsonFormat returns what --json stands for. That is NDJSON for a command whose only JSON is a stream.
func jsonFormat(c *cobra.Command) report.Format {
	if slices.Contains(c.Flags().Lookup("format").Annotations[wordsAnnotation], string(report.JSON)) {
		return report.JSON
	}
	return report.NDJSON
}

// applyJSONFlag turns --json, if it was given, into a format.
func applyJSONFlag(c *cobra.Command, q *query.Query) error {
	if flag := c.Flags().Lookup("json"); flag == nil || flag.Value.String() != "true" {
		return nil
	}
	if q.Format != "" && q.Format != jsonFormat(c) {
		return exit.Usagef("--json and --format %s ask for different formats", q.Format)
	}
	q.Format = jsonFormat(c)
	return nil
}

// A checkedValue is a flag whose value is checked as it is given, so that a wrong one is wrong usage.
type checkedValue struct {
	kind query.Kind
	text string
	set  func(text string) error
}

func (v *checkedValue) String() string { return v.text }

// Type uses pflag's names, from which help and completion tell a switch or a flag that may repeat.
func (v *checkedValue) Type() string {
	return [...]string{query.Text: "string", query.Switch: "bool", query.List: "stringArray"}[v.kind]
}

func (v *checkedValue) Set(text string) error {
	v.text = text
	return v.set(text)
}

// choiceFlag adds a flag that takes one of a few words, and keeps it outside the query.
func choiceFlag[T ~string](c *cobra.Command, into *T, name, usage string, choices ...T) {
	addFlags(c, nil, query.ChoiceParam(name, usage, func(*query.Query) *T { return into }, choices...))
}
