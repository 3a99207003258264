package parse

import (
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/reconcile"
	"github.com/convo/convo/parse/transcript"
)

// A slot is what transcripts must share for later ones to replace earlier ones.
type slot struct {
	path, part string
	gone       bool
}

func bySlot(entries []*index.Entry) map[slot][]*index.Entry {
	slots := make(map[slot][]*index.Entry, len(entries))
	for _, e := range entries {
		at := slot{e.Path, e.Part, e.Gone}
		slots[at] = append(slots[at], e)
	}
	return slots
}

// takeChanges returns the transcripts that have changed since it was last called, as [Follower.Changes] says.
func (t *tracker) takeChanges() (changes []*transcript.Transcript) {
	if warnings := t.saver.TakeWarnings(); len(warnings) > 0 {
		changes = append(changes, &transcript.Transcript{Path: t.opts.History.file.Path(), Problems: historyProblems(warnings)})
	}
	scope := t.scope()
	for file := range t.touched {
		now := file.appendVisible(nil, scope)
		changed, emptied := compareSlots(file.shown, now)
		opened, _, err := t.openAll(changed)
		if err != nil {
			// The entry was replaced or is damaged. The next scan deals with that, and the file stays touched.
			continue
		}
		for _, e := range opened {
			changes = append(changes, reconcile.Transcript(e))
		}
		for _, at := range emptied {
			changes = append(changes, &transcript.Transcript{Path: at.path, Part: at.part, Gone: at.gone})
		}
		file.shown = now
		delete(t.touched, file)
	}
	sortTranscripts(changes)
	return changes
}

// compareSlots returns all the entries of each slot that differs, and the slots that have none left.
func compareSlots(before, now []*index.Entry) (changed []*index.Entry, emptied []slot) {
	if len(before) == 0 {
		return now, nil
	}
	if slices.Equal(before, now) {
		return nil, nil
	}
	was, is := bySlot(before), bySlot(now)
	for at, entries := range is {
		if !slices.Equal(entries, was[at]) {
			changed = append(changed, entries...)
		}
	}
	for at := range was {
		if is[at] == nil {
			emptied = append(emptied, at)
		}
	}
	return changed, emptied
}
