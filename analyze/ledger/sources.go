package ledger

import (
	"maps"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// Sources lists every source. Reading can reveal a problem, so ask after any walk.
func (l *Ledger) Sources() []transcript.Source { return l.sources() }

// Read returns the transcripts of the wanted sources, leaving out any that has no threads.
func (l *Ledger) Read(wanted func(*transcript.Source) bool) []*transcript.Transcript {
	ids, groups := map[sourceID]bool{}, map[int]bool{}
	for _, s := range l.sources() {
		if s.Family != transcript.None && wanted(&s) {
			ids[sourceID{s.Path, s.Part, s.Gone}], groups[s.Family] = true, true
		}
	}
	var transcripts []*transcript.Transcript
	for _, index := range slices.Sorted(maps.Keys(groups)) {
		for _, t := range l.groups[index].read() {
			if ids[idOf(t)] {
				transcripts = append(transcripts, t)
			}
		}
	}
	return transcripts
}

// Troubled returns the transcripts that have both threads and problems.
func (l *Ledger) Troubled() []*transcript.Transcript {
	return l.Read(func(s *transcript.Source) bool { return len(s.Problems) > 0 })
}

// A Problem is one of a source's problems, with the path of that source.
type Problem struct {
	transcript.Problem
	Path string
}

// Problems lists the problems of every source, in no order. A saved log that breaks off has no
// problem if other sources tell the rest.
func (l *Ledger) Problems() []Problem {
	sources := l.sources()
	completed := l.completedLogs(sources)
	var problems []Problem
	for _, s := range sources {
		for _, p := range s.Problems {
			if p.Kind != transcript.NoResult || !completed[sourceID{s.Path, s.Part, s.Gone}] {
				problems = append(problems, Problem{p, s.Path})
			}
		}
	}
	return problems
}

// completedLogs tells of each source that breaks off whether all its conversations are whole anyway.
func (l *Ledger) completedLogs(sources []transcript.Source) map[sourceID]bool {
	holdsOne := map[*transcript.Outline]bool{}
	for _, s := range sources {
		if s.Family != transcript.None && slices.ContainsFunc(s.Problems, func(p transcript.Problem) bool { return p.Kind == transcript.NoResult }) {
			holdsOne[l.groups[s.Family].outline] = true
		}
	}
	if len(holdsOne) == 0 {
		return nil
	}
	// In a live ledger one source can lie in several groups, all of which are in memory.
	completed, live := map[sourceID]bool{}, l.groups[0].built != nil
	for f := range l.InOrder(func(o *transcript.Outline) bool { return live || holdsOne[o] }) {
		for _, m := range f.members {
			soFar, seen := completed[idOf(m.source)]
			completed[idOf(m.source)] = (soFar || !seen) && m.conversation.Incomplete == ""
		}
	}
	return completed
}
