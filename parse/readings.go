package parse

import (
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// Readings are what a client has told convo of its subscription's meters, and has written to no file.
type Readings struct {
	// Session is the one whose last reply they came with.
	Session transcript.Conversation
	// Meters need no times.
	Meters []transcript.Limit
}

// The readings of a session are kept as a sidecar, in an entry that has the path of the session's
// transcript and no file of its own. So they are forgotten, salvaged and exported like any other thread.
const (
	readingsFormat = "readings"
	// ReadingsPart is the [transcript.Transcript.Part] of such an entry.
	ReadingsPart = "readings"
)

// keepReadings adds the readings of the options to the history. It dates them by the session's last call,
// so the same readings change nothing until there is another. A session that the history lacks gets none.
func (t *tracker) keepReadings() {
	told := t.opts.Readings
	if len(told.Meters) == 0 {
		return
	}
	own, at := t.findSession(told.Session)
	if own == nil || at == 0 {
		return
	}
	name := index.NameOf(readingsFormat+"\x00"+told.Session.Agent+"\x00"+told.Session.ID, "")
	file, change := t.file(name.File), index.Change{}
	thread := &transcript.Thread{Agent: told.Session.Agent, ID: told.Session.ID, Sidecar: true}
	if old := file.live(); old != nil {
		// The history refuses to drop an entry that cannot be opened, and this is then done again.
		old, err := t.open(old)
		if change.Drop = []*index.Entry{old}; err == nil && old.Threads > 0 {
			thread.Limits = slices.Clone(old.Transcript.Threads[0].Limits)
		}
	}
	if !thread.AddLimits(at, told.Meters...) {
		return
	}
	source := index.Source{Name: name, Root: own.Root, Format: readingsFormat, NoExcerpts: own.NoExcerpts, Masking: own.Masking}
	change.Add = []*index.Entry{index.NewEntry(source, &transcript.Transcript{Path: own.Path, Part: ReadingsPart, Threads: []*transcript.Thread{thread}})}
	t.commit(file, change)
}

// findSession returns the entry of a session's transcript, or nil, and the time of the last call that
// it or any of its subagents made.
func (t *tracker) findSession(session transcript.Conversation) (own *index.Entry, lastCall transcript.Time) {
	for e := range t.allEntries {
		if e.Gone || e.LastCall == 0 || !slices.Contains(e.Conversations, session) {
			continue
		}
		lastCall = max(lastCall, e.LastCall)
		if own == nil || e.Conversations[0] == session && (own.Conversations[0] != session || e.Path < own.Path) {
			own = e
		}
	}
	return own, lastCall
}
