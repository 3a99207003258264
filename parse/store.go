package parse

import (
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// A storeReading is one pass over a store. The store has an entry of its own, for the state of its
// files, and one for each part.
type storeReading struct {
	*tracker
	job
	agent  *format.Agent
	format *format.Format

	own *index.Entry
	// unmet are the parts that the store has not offered yet.
	unmet map[index.Name]*index.Entry
	// wanted are those that it has been asked for, and has not yielded yet.
	wanted map[string]wantedPart
	added  []*index.Entry
}

type wantedPart struct {
	old   *index.Entry
	token uint64
}

// readStore reads the parts of a store that have changed.
func (t *tracker) readStore(ctx context.Context, j job, agent *format.Agent, f *format.Format) error {
	if t.opts.FS != nil || j.Format == nil && j.Size() == 0 {
		return scan.ErrPackedStore
	}
	s := &storeReading{
		tracker: t, job: j, agent: agent, format: f,
		own:   index.NewEntry(index.Source{}, &transcript.Transcript{Path: j.Path}),
		unmet: j.file.liveParts(), wanted: make(map[string]wantedPart),
	}
	t.label(s.own, j.Source, f, "")
	if t.lasting {
		files := f.Store.Files(j.Full)
		for _, stat := range statsOf(files) {
			waitOutTick(stat)
		}
		s.own.Digest = digestOfFiles(files)
	}
	old := j.file.live()
	if err := format.ReadStore(ctx, f.Store, t.describe(j.Source), s.want, s.take); err != nil {
		return err
	}
	for part := range s.wanted {
		s.take(&transcript.Transcript{Part: part})
	}
	t.retireAll(j.file, s.unmet)
	s.finish(old)
	return nil
}

func (s *storeReading) want(part, token string) bool {
	if s.parts != nil && !s.parts[part] {
		return false
	}
	name, sum := index.NameOf(s.Path, part), xxhash.Sum64String(token)
	old := s.unmet[name]
	delete(s.unmet, name)
	if old != nil && old.Digest == sum && old.Format == s.format.Name && s.isCurrent(old) {
		return false
	}
	s.wanted[part] = wantedPart{old, sum}
	return true
}

func (s *storeReading) take(read *transcript.Transcript) {
	s.adopt(read, s.Source, s.agent)
	asked := s.wanted[read.Part]
	delete(s.wanted, read.Part)
	// A part that may have been caught half-written gets no token, so that it is read again. A
	// database's transactions rule that out, but not a failure to read.
	inTree := s.Format != nil
	if slices.ContainsFunc(read.Problems, func(p transcript.Problem) bool { return inTree || p.Kind == scan.KindUnreadable }) {
		asked.token, s.own.Digest = 0, 0
	}
	if read.Part == "" {
		s.own.Transcript.Threads = append(s.own.Transcript.Threads, read.Threads...)
		s.own.Transcript.Problems = append(s.own.Transcript.Problems, read.Problems...)
		return
	}
	e := index.NewEntry(index.Source{}, read)
	s.label(e, s.Source, s.format, read.Part)
	if asked.old == nil {
		asked.old = s.unmet[e.Name]
		delete(s.unmet, e.Name)
	}
	e.Digest = asked.token
	same := asked.old != nil && asked.token != 0 && asked.old.Digest == asked.token
	s.added = append(s.added, s.replace(s.job.file, asked.old, e, same))
}

// finish records the state of the store's files, provided that all its parts were stored.
func (s *storeReading) finish(old *index.Entry) {
	own := s.own.Transcript
	if old != nil && old.Source == s.own.Source && old.Threads+len(own.Threads) == 0 &&
		slices.Equal(old.Problems, own.Problems) {
		return
	}
	s.replace(s.job.file, old, s.own, false, s.added...)
}
