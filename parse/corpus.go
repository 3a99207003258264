package parse

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A Corpus is every transcript that some options lead to, sorted into families that are read one
// at a time. With a history, only their outlines are in memory.
type Corpus struct {
	// Families are in the order of their first paths.
	Families []transcript.Family
	// Searched lists the places that were looked in, whether or not they exist.
	Searched []string

	tracker *tracker
	// entries are sorted by path and part, and groups has those of each family.
	entries []*index.Entry
	groups  [][]*index.Entry
	readers []familyReader
	// sums is nil without a history. recovered is set once a family could not be read as it was listed.
	sums      *index.Sums
	recovered atomic.Bool

	mu sync.Mutex
	// warnings are about the history.
	warnings []string
}

// Open brings the history up to date, and returns all that the options lead to. A damaged or
// unreadable source is no error, but a problem of that source. A path that does not exist is an error.
func Open(ctx context.Context, opts Options) (*Corpus, error) {
	t := newTracker(opts)
	if err := t.scanAll(ctx); err != nil {
		return nil, err
	}
	entries := t.visibleEntries()
	if err := refuseNewerExports(entries); err != nil {
		return nil, err
	}
	extra, err := t.readExtra(ctx)
	if err != nil {
		return nil, err
	}
	return t.corpus(ctx, append(entries, extra...)), nil
}

// readExtra reads those of the extra sources that the scan did not find.
func (t *tracker) readExtra(ctx context.Context) ([]*index.Entry, error) {
	if len(t.opts.Extra) == 0 {
		return nil, nil
	}
	found, err := find.Sources(ctx, find.Query{Agents: t.query.Agents, Roots: t.opts.Extra, FS: t.opts.FS})
	if err != nil {
		return nil, err
	}
	return t.readUnstored(ctx, slices.DeleteFunc(found.Sources, func(extra find.Source) bool { return t.found.Includes(&extra) }))
}

// readUnstored reads sources as t would, but neither uses nor changes the history.
func (t *tracker) readUnstored(ctx context.Context, sources []find.Source) ([]*index.Entry, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	opts := t.opts
	opts.History, opts.Progress = nil, nil
	plain := newTracker(opts)
	plain.forgotten = t.forgotten
	if err := plain.update(ctx, sources); err != nil {
		return nil, err
	}
	return plain.visibleEntries(), nil
}

// corpus ends the work of a tracker that scans only once.
func (t *tracker) corpus(ctx context.Context, entries []*index.Entry) *Corpus {
	// The report can use the memory of what only a scan needs.
	t.files, t.touched, t.unreconciled, t.found, t.scanner = nil, nil, nil, find.Found{}, nil
	c := newCorpus(ctx, t, t.saver.DB(), entries)
	c.Searched, c.warnings = slices.Concat(t.query.Paths, t.query.Roots), t.saver.TakeWarnings()
	// The outlines of the families have these.
	for _, e := range entries {
		e.Conversations, e.Projects, e.Subjects = nil, nil, nil
	}
	return c
}

func newCorpus(ctx context.Context, t *tracker, db *index.DB, entries []*index.Entry) *Corpus {
	slices.SortFunc(entries, compareEntries)
	c := &Corpus{tracker: t, entries: entries, groups: index.Families(ctx, db, entries)}
	if db != nil {
		c.sums = new(db.Sums())
	}
	c.Families = make([]transcript.Family, len(c.groups))
	c.readers = make([]familyReader, len(c.groups))
	busySince := busySince(entries)
	for i, group := range c.groups {
		c.readers[i] = familyReader{corpus: c, entries: group, keeps: slices.ContainsFunc(group, busySince.includes)}
		c.Families[i] = transcript.Family{Outline: outlineOf(group), Read: c.readers[i].read, Revision: index.Revision(group)}
	}
	c.lendTitles()
	return c
}

// compareEntries orders entries by path and part, and the versions of one source from old to new.
func compareEntries(a, b *index.Entry) int {
	if order := strings.Compare(a.Path, b.Path); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Part, b.Part), cmp.Compare(a.Stat.Modified, b.Stat.Modified), cmp.Compare(a.Last, b.Last),
		cmp.Compare(a.Digest, b.Digest), cmp.Compare(a.Threads, b.Threads))
}

func outlineOf(entries []*index.Entry) (outline transcript.Outline) {
	if len(entries) == 1 {
		return entries[0].Outline
	}
	conversations, projects := 0, 0
	for _, e := range entries {
		conversations, projects = conversations+len(e.Conversations), projects+len(e.Projects)
	}
	outline.Conversations, outline.Projects = make([]transcript.Conversation, 0, conversations), make([]transcript.Spelling, 0, projects)
	for _, e := range entries {
		outline.Add(&e.Outline)
	}
	return outline
}

// Sources lists every source, sorted by path and part. The history is one of them if it has
// problems. Reading a family can reveal such a problem, so ask for them after reading.
func (c *Corpus) Sources() []transcript.Source {
	sources := make([]transcript.Source, 0, len(c.entries)+1)
	families := make(map[*index.Entry]int, len(c.entries))
	for i, group := range c.groups {
		for _, e := range group {
			families[e] = i
		}
	}
	for _, e := range c.entries {
		source := transcript.Source{Path: e.Path, Part: e.Part, Gone: e.Gone, Problems: e.Problems, Family: transcript.None}
		if e.Threads > 0 {
			source.Family = families[e]
		}
		sources = append(sources, source)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.warnings) == 0 {
		return sources
	}
	own := transcript.Source{Path: c.tracker.opts.History.file.Path(), Problems: historyProblems(c.warnings), Family: transcript.None}
	at, _ := slices.BinarySearchFunc(sources, own, func(a, b transcript.Source) int { return cmp.Compare(a.Path, b.Path) })
	return slices.Insert(sources, at, own)
}

func (c *Corpus) warn(warning string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// A Result is transcripts that are all in memory.
type Result struct {
	// Transcripts are sorted by path and part. A source that could not be read has only Problems,
	// and so has the history if it could not be used.
	Transcripts []*transcript.Transcript
	// Searched lists the places that were looked in, whether or not they exist.
	Searched []string
}

// ReadAll reads every family, for a caller that needs them all at once.
func (c *Corpus) ReadAll() *Result {
	result := &Result{Searched: c.Searched}
	for i := range c.Families {
		result.Transcripts = append(result.Transcripts, c.readers[i].read()...)
	}
	for _, source := range c.Sources() {
		if source.Family == transcript.None {
			result.Transcripts = append(result.Transcripts,
				&transcript.Transcript{Path: source.Path, Part: source.Part, Gone: source.Gone, Problems: source.Problems})
		}
	}
	sortTranscripts(result.Transcripts)
	return result
}

// Load is [Open] and then [Corpus.ReadAll].
func Load(ctx context.Context, opts Options) (*Result, error) {
	c, err := Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return c.ReadAll(), nil
}

func sortTranscripts(transcripts []*transcript.Transcript) {
	slices.SortStableFunc(transcripts, func(a, b *transcript.Transcript) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Part, b.Part))
	})
}
