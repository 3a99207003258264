package parse

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/reconcile"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// keep makes a reading the live entry of its file.
func (t *tracker) keep(j job, r *reading) {
	e, at := r.entry, r.Checkpoint
	t.warnUnrecognised(e.Transcript, j.Source, &r.Result)
	t.adopt(e.Transcript, j.Source, r.Agent)
	t.label(e, j.Source, r.Format, "")
	if e.Offset, e.Line = 0, 0; at.Resumable && t.lasting {
		e.Offset, e.Line = at.Offset, at.Line
		e.SetState(append([]byte{}, at.State...))
	}
	if reconcile.HasRunningCost(e) {
		// If one cannot be opened, it has changed meanwhile, and this is done again.
		previous, _, _ := t.openAll(j.file.entries)
		reconcile.NoteRestart(e, previous)
	}
	old := cmp.Or(r.old, j.file.live())
	t.retireAll(j.file, j.file.liveParts())
	t.replace(j.file, old, e, r.extends)
}

// adopt fills in what a parser leaves to its caller.
func (t *tracker) adopt(read *transcript.Transcript, source *find.Source, agent *format.Agent) {
	read.Path = source.Path
	for _, thread := range read.Threads {
		thread.Agent = cmp.Or(thread.Agent, agent.Name)
		mask.Fields(thread)
		// With a history, the lists are let go as soon as they are stored.
		if !t.saver.HasHistory() {
			trim(&thread.Calls)
			trim(&thread.Tools)
			trim(&thread.Arrivals)
			trim(&thread.Kinds)
		}
	}
	classify(t.query.Agents, read)
}

// trim lets go of the room that a list grew into and did not fill, where that is worth a copy.
func trim[T any](list *[]T) {
	if cap(*list)-len(*list) > len(*list)/4 {
		*list = slices.Clone(*list)
	}
}

// label says of a new entry where it comes from and what read it.
func (t *tracker) label(e *index.Entry, source *find.Source, f *format.Format, part string) {
	e.Name, e.Root = index.NameOf(source.Path, part), rootOf(source.Path, t.query.Roots)
	e.Format, e.Version, e.Zone, e.NoExcerpts = "", t.detectorVersion, 0, t.saver.NoExcerpts()
	e.Masking = history.Masking
	if f != nil {
		e.Format, e.Version, e.Zone = f.Name, f.Version, t.zoneOf(f)
	}
}

// replace puts next in the place of old, which may be nil. What only old knew is kept as gone,
// unless next was read from the same content or from more of it. It returns next as it is kept.
func (t *tracker) replace(file *trackedFile, old, next *index.Entry, extends bool, needs ...*index.Entry) *index.Entry {
	if t.take != nil {
		t.take(next.Transcript)
		next.Transcript.Threads = nil
		return next
	}
	next.Describe()
	next = t.censor(next)
	change := index.Change{Add: []*index.Entry{next}, Needs: needs}
	if old != nil {
		old, err := t.open(old)
		change.Drop = []*index.Entry{old}
		switch {
		case err != nil:
		case extends || reconcile.Covers(next, old):
			next.Succeed(old)
		default:
			change.Add = append(change.Add, reconcile.Gone(old, old.Transcript.Threads))
		}
	}
	t.commit(file, change)
	return next
}
