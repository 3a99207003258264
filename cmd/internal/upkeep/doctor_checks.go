package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	// stalePriceDays is the age from which a price table is likely to lack new models.
	stalePriceDays = 60
	// A gap to the clients' own totals under one part in toleratedGap is titles and side questions.
	toleratedGap = 20
	// safeRetentionDays is a clean-up period long enough not to be worth a warning.
	safeRetentionDays = 365
)

// An examination is what doctor's checks look at.
type examination struct {
	*query.Selection
	reader   *query.Reader
	warnings []analyze.Warning
}

func (e *examination) usesDefaultFolders() bool {
	return len(e.reader.Parse.Paths) == 0 && !e.Query.Demo
}

func (e *examination) settings() diagnosis {
	d := diagnosis{"settings", healthOK, "the defaults", ""}
	if _, err := os.Stat(e.reader.Config.Path); err == nil {
		d.detail = e.reader.Config.Path
	}
	return d
}

// folders has a row for each place that exists and, if asked, one for the many that do not.
func (e *examination) folders(withAbsent bool) []diagnosis {
	var rows []diagnosis
	var absent []string
	for _, place := range e.Data.Searched {
		_, err := os.Stat(place)
		switch {
		case e.Query.Demo || place == "-":
		case errors.Is(err, fs.ErrNotExist):
			absent = append(absent, place)
		case err != nil:
			rows = append(rows, diagnosis{"folders", healthFail, err.Error(), "check its permissions"})
		default:
			rows = append(rows, diagnosis{"folders", healthOK, place + ": " + view.Counted(e.filesIn(place), "transcript file"), ""})
		}
	}
	if absent != nil && withAbsent {
		rows = append(rows, diagnosis{"folders", healthOK, "tried, and not there: " + strings.Join(absent, ", "), ""})
	}
	if e.Totals().Sessions == 0 {
		rows = append(rows, diagnosis{"folders", healthWarn, "no sessions were found",
			"name a folder, list it under roots in config.toml, or try `convo --demo`"})
	}
	return rows
}

func (e *examination) filesIn(place string) int {
	files := make(map[string]bool)
	for _, t := range e.Data.Ledger.Sources() {
		if inside, err := filepath.Rel(place, t.Path); err == nil && filepath.IsLocal(inside) && !t.Gone && t.Part != parse.ReadingsPart && t.Family != transcript.None {
			files[t.Path] = true
		}
	}
	return len(files)
}

func (e *examination) transcripts() []diagnosis {
	isAboutReading := func(kind string) bool {
		return !slices.Contains([]string{"bad_line", "unpriced_model", analyze.MissingSubagent, parse.HistoryProblem}, kind)
	}
	is := func(want string) func(string) bool { return func(kind string) bool { return kind == want } }
	return slices.Concat(e.clientVersions(), []diagnosis{
		e.fromWarnings("bad_lines", is("bad_line"), "bad line", "the rest is counted; if the agent wrote these lines itself, report a bug"),
		e.fromWarnings("other_problems", isAboutReading, "other problem", "check those files and their permissions, and run convo again"),
		e.unpricedModels(),
		e.priceAge(),
		e.fromWarnings("missing_subagents", is(analyze.MissingSubagent), "missing subagent",
			"`convo subagents` lists them; when copying a session, copy its subagents' files too"),
		e.clientCost(),
	})
}

// fromWarnings sums up the warnings of some kinds, with the places of the first few.
func (e *examination) fromWarnings(check string, wanted func(kind string) bool, noun, fix string) diagnosis {
	count := 0
	var examples []string
	for _, w := range e.warnings {
		if wanted(w.Kind) {
			count, w.Count = count+w.Count, 1
			example := view.DescribeWarning(&w)
			if w.Kind == analyze.MissingSubagent {
				example = "started in " + w.Path
			}
			examples = append(examples, example)
		}
	}
	if count == 0 {
		return diagnosis{check, healthOK, "none", ""}
	}
	return diagnosis{check, healthWarn, view.Counted(count, noun) + ": " + firstFew(examples, 3, "; "), fix}
}

func firstFew(items []string, most int, separator string) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:most], separator), separator, len(items)-most)
}

func (e *examination) clientVersions() []diagnosis {
	groups, _ := e.View.Group("agent", "version") // Both dimensions exist.
	versions := make(map[string][]string)
	for i := range groups {
		agent := groups[i].Values[0]
		versions[agent] = append(versions[agent], cmp.Or(groups[i].Values[1], "(not logged)"))
	}
	if len(versions) == 0 {
		return []diagnosis{{"client_versions", healthOK, "none", ""}}
	}
	var rows []diagnosis
	for _, agent := range slices.Sorted(maps.Keys(versions)) {
		// The most expensive come first, which keeps the ones that matter when there are many.
		rows = append(rows, diagnosis{"client_versions", healthOK, agent + " " + firstFew(versions[agent], 8, ", "), ""})
	}
	return rows
}

func (e *examination) unpricedModels() diagnosis {
	groups, _ := e.View.Group("model") // The dimension exists.
	var models []string
	for i := range groups {
		if g := &groups[i]; g.UnpricedTokens > 0 {
			models = append(models, fmt.Sprintf("%s (%s tokens)", cmp.Or(g.Values[0], "usage that names no model"), report.Quantity(g.UnpricedTokens)))
		}
	}
	if models == nil {
		return diagnosis{"unpriced_models", healthOK, "none", ""}
	}
	return diagnosis{"unpriced_models", healthWarn, strings.Join(models, ", "),
		"run `convo prices update`, or give prices in config.toml or --prices FILE; --assume-model names a missing model"}
}

func (e *examination) priceAge() diagnosis {
	date := e.reader.Analyze.Prices.Date()
	days := max(0, int(e.Now.Sub(date).Hours()/24))
	d := diagnosis{"price_age", healthOK, fmt.Sprintf("prices are from %s, %s ago", date.Format(time.DateOnly), view.Counted(days, "day")), ""}
	if discount := e.reader.Analyze.Prices.Discount(); discount > 0 {
		d.detail += "; costs are " + view.AtPrices(discount)
	}
	if days > stalePriceDays {
		d.status, d.fix = healthWarn, "run `convo prices update`"
	}
	return d
}

func (e *examination) clientCost() diagnosis {
	gap, bill := e.Totals().Unlogged, e.Totals().Cost
	if gap == 0 {
		return diagnosis{"client_cost", healthOK, "no client's own total holds more than its logged calls", ""}
	}
	d := diagnosis{"client_cost", healthOK, fmt.Sprintf("the clients' own totals hold %s that no logged call explains, beside a bill of %s",
		e.Currency.Words(report.FineMoney(gap)), e.Currency.Words(report.FineMoney(bill))), ""}
	if gap > bill/toleratedGap {
		d.status, d.fix = healthWarn, "unlogged_usd in `convo sessions --json` shows where; a transcript of that session may be missing"
	}
	return d
}

func (e *examination) upkeep(ctx context.Context) []diagnosis {
	history := e.historyHealth(ctx)
	return append(e.cleanups(history[0].status == healthOK), history...)
}

func (e *examination) cleanups(remembered bool) []diagnosis {
	if !e.usesDefaultFolders() {
		return []diagnosis{{"cleanup", healthOK, "not checked, since the agents' own folders were not read", ""}}
	}
	var rows []diagnosis
	for _, r := range parse.Retentions(e.reader.Parse) {
		d := diagnosis{"cleanup", healthOK, fmt.Sprintf("%s deletes transcripts after %s (%s)", r.Agent, view.Counted(r.Days, "day"), r.Setting), ""}
		if r.Days < safeRetentionDays {
			d.status, d.fix = healthWarn, fmt.Sprintf("to keep whole transcripts, raise %s in %s", r.Setting, r.File)
			if remembered && e.reader.Parse.History != nil {
				d.detail += "; the history keeps the figures of those that convo has read by then"
			}
		}
		rows = append(rows, d)
	}
	if rows == nil {
		return []diagnosis{{"cleanup", healthOK, "no agent that was found deletes its transcripts", ""}}
	}
	return rows
}

func (e *examination) historyHealth(ctx context.Context) []diagnosis {
	const check, fix = "history", "check the folder's permissions and free space, end any program that has it locked, or set CONVO_DATA_DIR; a newer history needs a newer convo"
	history := e.reader.Parse.History
	switch {
	case e.Query.NoHistory || !e.usesDefaultFolders():
		return []diagnosis{{check, healthOK, "not used with a path, --demo or --no-history", ""}}
	case history == nil:
		return []diagnosis{{check, healthWarn, "there is no home folder to keep it in", "set CONVO_DATA_DIR"}}
	}
	held, err := history.Inspect(ctx)
	rows := []diagnosis{{check, healthOK, fmt.Sprintf("%s: %s, %s only there",
		held.Path, fileSize(held.Size), view.Counted(goneSessions(e.View), "session")), ""}}
	if err != nil {
		rows[0] = diagnosis{check, healthFail, err.Error(), fix}
	} else if held.WriteError != nil {
		rows[0] = diagnosis{check, healthFail, held.Path + " cannot be written: " + held.WriteError.Error(), fix}
	}
	for _, path := range held.SetAside {
		rows = append(rows, diagnosis{check, healthWarn, "a damaged history was set aside as " + path,
			"what could be saved of it is in use; delete it once you miss no session"})
	}
	return rows
}
