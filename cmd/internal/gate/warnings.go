package gate

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// A loss says what a bill may be missing when it comes with some kind of warning.
type loss uint8

const (
	// lossNone is also for what the totals show by themselves, such as unpriced tokens.
	lossNone loss = iota
	// lossUsage leaves every sum and mean a lower bound.
	lossUsage
	// lossSessions leaves every sum a lower bound, but a mean may be too high.
	lossSessions
)

// A meaning describes a kind of warning in fixed words, since a warning's own message may hold a path.
type meaning struct {
	loss          loss
	cause, remedy string
}

const (
	badLine    = "bad_line"
	mendSource = "mend it or leave it out (stderr names it)"
)

func meaningOf(kind string) meaning {
	switch kind {
	case transcript.NoResult:
		return meaning{lossUsage, "a saved log ends before its result", "give the whole log or the run's transcript"}
	case analyze.MissingSubagent:
		return meaning{lossUsage, "a subagent's usage was not found", "give the folder that holds the subagents' transcripts"}
	case badLine:
		return meaning{lossUsage, "a source has damaged records", mendSource}
	case "no_usage":
		return meaning{lossUsage, "a source has replies without usage", "run a client that logs it"}
	case "unclear_fork":
		return meaning{lossUsage, "a fork does not show which calls are its own", "run a client that logs it"}
	case "not_transcript":
		return meaning{lossSessions, "a source is empty or is no transcript", mendSource}
	case "missing_root":
		return meaning{lossSessions, "a folder in the roots of config.toml does not exist", "mend or remove that entry (stderr names it)"}
	case "undated":
		return meaning{lossSessions, "the date filter left out usage that has no date", "drop --since and --until"}
	case "unpriced_model":
		return meaning{loss: lossNone, cause: "some usage has no price, so its cost is left out"}
	case "bad_time":
		return meaning{loss: lossNone, cause: "a source has timestamps that cannot be read"}
	case "no_thread":
		return meaning{loss: lossNone, cause: "a saved log does not name its session"}
	case parse.HistoryProblem:
		return meaning{loss: lossNone, cause: "the history could not be read or written"}
	default:
		// An unknown kind of warning is taken at its worst, so that it never lets a check pass.
		return meaning{lossSessions, "a source could not be read whole", mendSource}
	}
}

// Public returns warnings that are fit to publish: one of each kind, in fixed words and with no place.
func Public(warnings []analyze.Warning) []analyze.Warning {
	var public []analyze.Warning
	for _, w := range warnings {
		at := slices.IndexFunc(public, func(p analyze.Warning) bool { return p.Kind == w.Kind })
		if at < 0 {
			at, public = len(public), append(public, analyze.Warning{Kind: w.Kind, Message: meaningOf(w.Kind).cause})
		}
		public[at].Count += w.Count
	}
	return public
}

// Damage returns the warnings that an export must carry for a check of it to be as undecided as
// one of its sources. It leaves out those that a reader of the export works out again, and those
// about this machine's history.
func Damage(warnings []analyze.Warning, sources []*transcript.Transcript) []analyze.Warning {
	return slices.DeleteFunc(withoutNoise(warnings, sources), func(w analyze.Warning) bool {
		return w.Kind == analyze.MissingSubagent || w.Kind == "unpriced_model" || w.Kind == parse.HistoryProblem
	})
}

// relevantKinds returns the kinds of the warnings that may mean that a bill is incomplete.
func relevantKinds(warnings []analyze.Warning, sources []*transcript.Transcript) []string {
	var kinds []string
	for _, w := range withoutNoise(warnings, sources) {
		if !slices.Contains(kinds, w.Kind) {
			kinds = append(kinds, w.Kind)
		}
	}
	return kinds
}

// withoutNoise leaves out the bad lines of saved logs that are whole. Such logs often hold a
// client's stderr too, and take their usage from the result.
func withoutNoise(warnings []analyze.Warning, sources []*transcript.Transcript) []analyze.Warning {
	wholeLogs := map[string]bool{}
	for _, source := range sources {
		wholeLogs[source.Path] = source.Part == "" && isWholeLog(source)
	}
	return slices.DeleteFunc(slices.Clone(warnings), func(w analyze.Warning) bool {
		return w.Kind == badLine && wholeLogs[w.Path] && !parse.IsCarried(w.Message)
	})
}

// isWholeLog reports whether a source is the events of runs that all reached their result. Results
// alone do not count: without events, nothing would show that one was lost.
func isWholeLog(source *transcript.Transcript) bool {
	closed := false
	for _, thread := range source.Threads {
		if !thread.Log || thread.Incomplete != "" {
			return false
		}
		billed := slices.ContainsFunc(thread.Totals, func(t transcript.Total) bool { return t.Billed })
		closed = closed || billed && len(thread.Calls)+len(thread.Tools) > 0
	}
	return closed
}

func (b *Bill) worstLoss() loss {
	worst := lossNone
	for _, kind := range b.Warnings {
		worst = max(worst, meaningOf(kind).loss)
	}
	return worst
}

// gaps lists why a metric may be more than the bill says.
func (b *Bill) gaps(metric Metric) []meaning {
	var gaps []meaning
	if metric == Cost && b.UnpricedTokens > 0 {
		gaps = append(gaps, meaning{lossUsage, "some tokens are unpriced",
			"give their model's price with --prices FILE or, if the log names no model, use --assume-model ID"})
	}
	for _, kind := range b.Warnings {
		if m := meaningOf(kind); m.loss != lossNone && !slices.Contains(gaps, m) {
			gaps = append(gaps, m)
		}
	}
	if b.LowerBound && !slices.Contains(b.Warnings, transcript.NoResult) && !slices.Contains(b.Warnings, analyze.MissingSubagent) {
		gaps = append(gaps, meaning{lossUsage, "some usage was never logged", "give the agent's own transcripts of the finished run"})
	}
	return gaps
}
