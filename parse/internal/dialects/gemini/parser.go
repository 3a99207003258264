package gemini

import (
	"cmp"
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

type parser struct {
	// Builder is nil before the first record.
	*build.Builder
	state
	writer format.Writer
	src    format.Source
	out    *transcript.Transcript
	line   int
}

type state struct {
	ProjectHash string
	// Seen has the point before each message that is no call, by the hash of its id. A message may be
	// written again many times, and a rewind names the one to which it goes back.
	Seen map[uint64]transcript.Mark
	// Restating is true from a compression to the next call. Meanwhile the messages that survive
	// the compression are written again under new ids.
	Restating bool
}

func sessionRecords(w format.Writer) format.Records {
	return format.Parse[record](func(src format.Source, out *transcript.Transcript, saved []byte) (format.Parser[record], error) {
		p := &parser{writer: w, src: src, out: out, state: state{Seen: map[uint64]transcript.Mark{}}}
		if last := len(out.Threads) - 1; last >= 0 {
			p.Builder = build.New(src, out.Threads[last])
		}
		return p, format.RestoreState(saved, &p.state)
	})
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) { return format.SaveState(&p.state) }

// Fold implements [format.Parser].
func (p *parser) Fold(r *record, line int) {
	p.line = line
	if r.SessionID != "" || p.Builder == nil {
		p.begin(r)
	}
	switch {
	case r.RewindTo != "":
		p.rewind(transcript.KeyOf([]byte(r.RewindTo)))
	case r.Set != nil:
		p.update(r.Set)
	case r.SessionID != "":
		p.update(&r.header)
	default:
		p.add(&r.message)
	}
}

// begin starts the thread of a header, or of a file that has lost its header.
func (p *parser) begin(r *record) {
	name := path.Base(p.src.Path)
	t := &transcript.Thread{Agent: p.writer.Agent, ID: cmp.Or(r.SessionID, r.ID, name), Subagent: r.Kind == "subagent"}
	folder := path.Dir(p.src.Path)
	switch {
	case !t.Subagent:
	case path.Base(path.Dir(folder)) == "chats":
		t.Parent = path.Base(folder)
		t.Task = taskOf(t.Parent)
	case strings.HasPrefix(name, "session-"):
		// While subagents lay beside the sessions, they could have their session's ID.
		t.Session, t.Task, t.ID = t.ID, taskOf(t.ID), t.ID+"@"+string(r.StartTime)
	}
	if p.Builder != nil && p.ID == t.ID {
		return
	}
	t.CWD = findProject(p.src.Path, r.ProjectHash)
	t.Touch(r.StartTime.Time())
	p.out.Threads = append(p.out.Threads, t)
	p.Builder, p.state = build.New(p.src, t), state{ProjectHash: r.ProjectHash, Seen: map[uint64]transcript.Mark{}}
}

// taskOf is shared by all of a session's subagents. Those that no tool use names are matched in order.
func taskOf(session string) transcript.Key { return transcript.KeyOf([]byte("subagent of " + session)) }

func (p *parser) update(h *header) {
	// A subagent's summary is its answer.
	if h.Summary != "" && !p.Subagent {
		p.Title = p.Excerpt(h.Summary, format.SummaryLength)
	}
	if p.CWD == "" && len(h.Directories) > 0 {
		p.CWD = h.Directories[0]
	}
	for i := range h.Messages {
		p.add(&h.Messages[i])
	}
}

func (p *parser) rewind(to transcript.Key) {
	if mark, seen := p.Seen[to.Lo]; seen {
		p.Revert(mark)
	}
}

// isNew reports whether a message is met for the first time, and remembers it.
func (p *parser) isNew(key transcript.Key) bool {
	_, seen := p.Seen[key.Lo]
	if !seen {
		p.Seen[key.Lo] = p.Here()
	}
	return !seen
}

func (p *parser) add(m *message) {
	key, at := transcript.KeyOf([]byte(cmp.Or(m.ID, m.Type+string(m.Timestamp)))), m.Timestamp.Time()
	switch m.Type {
	case "gemini", "qwen":
		p.reply(m, key, at)
	case "user":
		if p.isNew(key) {
			p.user(m, key, at)
		}
	case "info", "warning", "error":
		if p.isNew(key) {
			p.notice(m, key, at)
		}
	}
}

// notice reads a message that was only shown on the screen.
func (p *parser) notice(m *message, key transcript.Key, at transcript.Time) {
	text := m.Content.Text()
	switch {
	case strings.HasPrefix(m.ID, "import-"):
		p.Forked = true
	case strings.HasPrefix(text, "[API Error"):
		p.Touch(at)
		p.Fail(transcript.APIError{Key: key, Time: at}, text)
	case strings.HasPrefix(text, "Request cancelled"):
		p.Touch(at)
		p.Interrupt(at)
	case !p.Restating || len(p.Compactions) == 0:
	case text == "":
		p.Compactions[len(p.Compactions)-1].Trigger = transcript.TriggerManual
	case strings.HasPrefix(text, "Context compressed"):
		p.Compactions[len(p.Compactions)-1].Trigger = transcript.TriggerAuto
	}
}
