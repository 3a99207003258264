package cmd

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// flags holds the values of the flags that mean the same in every command.
type flags struct {
	noColor, noHistory bool

	demo, strict bool
	prices       []string
	assumeModel  string

	since, until                       string
	agents, projects, branches, models []string
	sessions, where                    []string

	format report.Format
	json   bool
	// jsonLines is --json on a command whose only JSON is a stream.
	jsonLines bool
	zone      *time.Location
	// zoneName is empty unless --tz was given.
	zoneName string

	order view.Order
}

func usualFormats() []report.Format {
	return []report.Format{report.Terminal, report.JSON, report.NDJSON, report.CSV, report.Markdown}
}

func formatsWithPage() []report.Format { return append(usualFormats(), report.HTML) }

// commonFlags gives a command the flags that say what to read, what to pick and how to print it.
// Without formats it takes all five.
func (a *app) commonFlags(c *cobra.Command, formats ...report.Format) {
	a.sourceFlags(c)
	a.filterFlags(c)
	a.formatFlags(c, formats...)
}

// sourceFlags gives a command the flags that say what to read and how to price it.
func (a *app) sourceFlags(c *cobra.Command) {
	set, f := c.Flags(), &a.flags
	set.BoolVar(&f.demo, "demo", false, "use built-in sample data in place of your transcripts")
	set.BoolVar(&f.strict, "strict", false, "fail if there is any warning")
	set.StringArrayVar(&f.prices, "prices", nil, "lay the prices in `FILE` over the built-in ones")
	set.StringVar(&f.assumeModel, "assume-model", "", "price usage that names no model as model `ID`")
}

// filterFlags gives a command the flags that pick calls.
func (a *app) filterFlags(c *cobra.Command) {
	set, f := c.Flags(), &a.flags
	set.Var(dateValue(&f.since), "since", "from `DATE`: 2026-12-24, 2026-12, RFC 3339, today, yesterday, 7d, 12h")
	set.Var(dateValue(&f.until), "until", "up to and including `DATE`")
	set.StringSliceVar(&f.agents, "agent", nil, "only the agent `NAME`")
	set.StringArrayVar(&f.projects, "project", nil, "only the project `NAME`")
	set.StringArrayVar(&f.branches, "branch", nil, "only calls made on the branch `NAME`")
	set.StringSliceVar(&f.models, "model", nil, "only the model `ID`")
	set.StringArrayVar(&f.sessions, "session", nil, "only the session whose `ID` starts so, or \"last\"")
	set.StringArrayVar(&f.where, "where", nil, "only calls with `DIMENSION=VALUE`, such as bucket=bash")
	complete(c, "since", "today", "yesterday", "7d", "30d")
	complete(c, "until", "today", "yesterday")
}

// formatFlags gives a command --format and --json. Without formats it takes all five.
func (a *app) formatFlags(c *cobra.Command, formats ...report.Format) {
	if len(formats) == 0 {
		formats = usualFormats()
	}
	choiceFlag(c, &a.flags.format, "format", "print as `FORMAT`: ", formats...)
	if slices.Contains(formats, report.JSON) {
		c.Flags().BoolVar(&a.flags.json, "json", false, "the same as --format json")
	} else {
		c.Flags().BoolVar(&a.flags.jsonLines, "json", false, "the same as --format ndjson")
	}
}

// orderFlags gives a command the flags that order and cut its rows.
func (a *app) orderFlags(c *cobra.Command) {
	set, order := c.Flags(), &a.flags.order
	set.StringVar(&order.Sort, "sort", "", "order rows by `FIELD`, such as cost, tokens or time; add :asc or :desc")
	set.BoolVar(&order.Reverse, "reverse", false, "turn the order round")
	set.Var(&checkedValue{set: func(text string) error {
		n, err := strconv.Atoi(text)
		if text != "all" && (err != nil || n < 0) {
			return errors.New("want a number of rows, such as 10, or 0 or \"all\" for every row")
		}
		order.Top = &n
		return nil
	}}, "top", "keep the first `N` rows, or \"all\" (tables show 20, other formats all)")
}

// globalFlags gives every command the flags that are never out of place.
func (a *app) globalFlags(root *cobra.Command) {
	set, f := root.PersistentFlags(), &a.flags
	zone := &checkedValue{set: func(name string) (err error) {
		// The local zone is left nil here, and is taken from TZ once all flags are known.
		f.zoneName = name
		f.zone, err = period.Zone(name, nil)
		return err
	}}
	set.Var(zone, "tz", "read and show dates in `ZONE`, such as Europe/Berlin (also --timezone)")
	set.VarPF(zone, "timezone", "", "").Hidden = true
	set.BoolVar(&f.noColor, "no-color", false, "print no colour")
	set.BoolVar(&f.noHistory, "no-history", false, "neither read nor write the history")
}

// settleFlags checks what no flag can check alone.
func (a *app) settleFlags() error {
	f := &a.flags
	asked := report.JSON
	if f.jsonLines {
		asked = report.NDJSON
	}
	switch wantsJSON := f.json || f.jsonLines; {
	case wantsJSON && f.format != "" && f.format != asked:
		return usageErrorf("--json and --format %s ask for different formats", f.format)
	case wantsJSON:
		f.format = asked
	case f.format == "":
		f.format = report.Terminal
	}
	if f.zone != nil {
		return nil
	}
	var err error
	f.zone, err = period.LocalZone(a.Getenv("TZ"), a.Zone)
	return err
}

// now returns the time in the run's zone.
func (a *app) now() time.Time { return a.Now().In(a.flags.zone) }
