package query

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/cmd/internal/config"
	"github.com/convo/convo/cmd/internal/demo"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// A Runner answers queries on one user's machine. It serves one goroutine at a time, and must be closed.
type Runner struct {
	System config.System
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	Now   func() time.Time
	// SystemZone is the local time zone, unless TZ names another.
	SystemZone *time.Location
	// NoPaths is for a front end that takes no paths. Its messages suggest none, nor say whether a word names a file.
	NoPaths bool
	// Loading, if set, is called as each load begins. It returns a function that is told how many
	// bytes have been read, and one that is called at the end.
	Loading func() (progress func(done, total int64), finish func())
	// Working, if set, is the same for any other long task, which has a name and counts steps.
	Working func(task string) (progress func(done, total int64), finish func())

	history *parse.History
}

// A Reader is a [Source] with the user's settings and prices applied. It has read no transcript.
type Reader struct {
	Config  *config.Config
	Parse   parse.Options
	Analyze ledger.Options

	runner *Runner
}

// Data is what was loaded from one source. Any number of queries can be answered from it.
type Data struct {
	Reader *Reader
	Ledger *ledger.Ledger
	// Searched lists the places that were looked in.
	Searched []string
}

// Run checks a query, reads its source and builds its report.
func (r *Runner) Run(ctx context.Context, q Query) (*Answer, error) {
	report, err := Find(q.Report)
	if err != nil {
		return nil, err
	}
	reader, err := r.Prepare(q)
	if err != nil {
		return nil, err
	}
	if report.prepare != nil {
		if err := report.prepare(&q, reader); err != nil {
			return nil, err
		}
	}
	data, err := reader.Load(ctx)
	if err != nil {
		return nil, err
	}
	return data.Answer(ctx, q)
}

// Select checks a query, reads its source and picks its calls, for a command that has no report.
func (r *Runner) Select(ctx context.Context, q Query) (*Selection, error) {
	reader, err := r.Prepare(q)
	if err != nil {
		return nil, err
	}
	data, err := reader.Load(ctx)
	if err != nil {
		return nil, err
	}
	return data.Select(q)
}

// Zone returns the time zone that a source's dates are in: the one it names, or else the local one.
func (r *Runner) Zone(s Source) (*time.Location, error) {
	zone, err := period.Zone(cmp.Or(s.ZoneName, "local"), nil)
	if err == nil && zone == nil {
		zone, err = period.LocalZone(r.System.Getenv("TZ"), r.SystemZone)
	}
	if err != nil {
		return nil, exit.Usagef("%w", err)
	}
	return zone, nil
}

// Prepare checks a query, and then reads the user's settings and prices for its source.
func (r *Runner) Prepare(q Query) (*Reader, error) {
	zone, err := r.Zone(q.Source)
	if err != nil {
		return nil, err
	}
	if err := q.Check(r.Now().In(zone)); err != nil {
		return nil, err
	}
	settings, err := config.Load(r.System)
	if err != nil {
		return nil, err
	}
	prices, err := settings.Prices(q.PriceFiles...)
	if err != nil {
		return nil, err
	}
	sys := r.System
	reader := &Reader{
		Config: settings,
		Parse:  parse.Options{Paths: q.Paths, Stdin: r.Stdin, Home: sys.Home, OS: sys.OS, Getenv: sys.Getenv, Roots: settings.Roots},
		Analyze: ledger.Options{
			Prices: prices, AssumeModel: q.AssumeModel, Projects: settings.ProjectAliases, Tickets: settings.Tickets,
			AccountOf: settings.AccountOf(), Clients: parse.Clients(), NoText: q.NoText, Location: zone,
		},
		runner: r,
	}
	if q.Demo {
		reader.Parse.FS = demo.FS()
	} else {
		reader.Analyze.Now = timeOf(r.Now())
	}
	if !q.NoHistory && settings.DataDir != "" {
		reader.Parse.History = r.openHistory(settings)
	}
	return reader, nil
}

func (r *Runner) openHistory(settings *config.Config) *parse.History {
	if r.history == nil {
		r.history = parse.NewHistory(parse.HistoryOptions{Dir: settings.DataDir, NoExcerpts: settings.NoExcerpts})
	}
	return r.history
}

// Close closes the history. An answer reads its texts from there, so it must be written first.
// A later query opens the history again.
func (r *Runner) Close() error {
	history := r.history
	if r.history = nil; history == nil {
		return nil
	}
	return history.Close()
}

// Abandon leaves the history open for good, for a load that was given up on and may still be using it.
func (r *Runner) Abandon() { r.history = nil }

// Zone returns the time zone in which days are cut and times are shown.
func (r *Reader) Zone() *time.Location { return r.Analyze.Location }

// Now returns the time in that zone.
func (r *Reader) Now() time.Time { return r.runner.Now().In(r.Zone()) }

// Load finds the transcripts, and reads those that the history lacks. Each report then reads the
// families that it needs from the history.
func (r *Reader) Load(ctx context.Context) (*Data, error) {
	options := r.Parse
	if r.runner.Loading != nil {
		var finish func()
		options.Progress, finish = r.runner.Loading()
		defer finish()
	}
	corpus, err := parse.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return r.DataOf(corpus, r.missingRoots()...), nil
}

// DataOf prices a corpus, however it was read. unread are further sources that have only problems.
func (r *Reader) DataOf(corpus *parse.Corpus, unread ...*transcript.Transcript) *Data {
	sources := func() []transcript.Source {
		all := corpus.Sources()
		for _, t := range unread {
			all = append(all, transcript.Source{Path: t.Path, Problems: t.Problems, Family: transcript.None})
		}
		return all
	}
	options := r.Analyze
	options.Memo = r.memoOf(corpus)
	return &Data{Reader: r, Ledger: ledger.Open(corpus.Families, sources, options), Searched: corpus.Searched}
}

// missingRoots returns a source with a warning for each root that should be read and does not exist.
func (r *Reader) missingRoots() []*transcript.Transcript {
	if len(r.Parse.Paths) > 0 || r.Parse.FS != nil {
		return nil
	}
	var missing []*transcript.Transcript
	for _, root := range r.Config.MissingRoots() {
		missing = append(missing, &transcript.Transcript{Path: root, Problems: []transcript.Problem{
			{Kind: "missing_root", Message: "is in the roots or accounts of config.toml, but does not exist", Count: 1},
		}})
	}
	return missing
}
