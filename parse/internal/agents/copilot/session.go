package copilot

import (
	"cmp"
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A parser reads a session's events, among which are those of its subagents.
type parser struct {
	state
	tools arguments.Buckets
	src   format.Source
	out   *transcript.Transcript

	builders map[int]*build.Builder
	keys     callKeys
	// rows are the session's in the database. They are read when a message first needs one.
	rows     []row
	rowsRead bool
}

type state struct {
	// Speakers are the main conversation, under "", and the subagents, under their names in the events.
	Speakers map[string]*speaker
	// Spawned has the name of the subagent that each tool use started.
	Spawned map[string]string
	// Inherited is how many calls of the main conversation are a fork's copies, and Forked is when it was made.
	Inherited int
	Forked    transcript.Time

	Version, Branch string
	// LastEvent is the key of the event before, which a damaged file may repeat.
	LastEvent transcript.Key
	Runs      runs
}

// A speaker is the state of one conversation in the file.
type speaker struct {
	// Thread is an index into the transcript's threads.
	Thread        int
	Model, Effort string
	SystemBytes   int
	// Call is the latest call that is known by itself, or [transcript.None], and CallID is its id.
	// Answered is true once a message that it wrote was read.
	Call     int32
	CallID   string
	Answered bool
}

func eventRecords(tools arguments.Buckets) format.Records {
	return format.Parse[event](func(src format.Source, out *transcript.Transcript, saved []byte) (format.Parser[event], error) {
		p := &parser{tools: tools, src: src, out: out, builders: map[int]*build.Builder{}, keys: callKeys{}}
		if err := format.RestoreState(saved, &p.state); err != nil {
			return nil, err
		}
		for _, s := range p.Speakers {
			if s.Thread >= len(out.Threads) {
				return nil, format.ErrStaleState
			}
		}
		p.eachOwnCall(func(_ *transcript.Thread, call *transcript.Call) { p.keys.next(p.main().ID, call.Usage) })
		return p, nil
	})
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) {
	if p.Speakers != nil {
		p.sumRuns()
	}
	return format.SaveState(&p.state)
}

func (p *parser) builderOf(s *speaker) *build.Builder {
	if p.builders[s.Thread] == nil {
		p.builders[s.Thread] = build.New(p.src, p.out.Threads[s.Thread])
	}
	return p.builders[s.Thread]
}

func (p *parser) main() *build.Builder { return p.builderOf(p.Speakers[""]) }

func (p *parser) addSpeaker(name string, t *transcript.Thread) *speaker {
	p.out.Threads = append(p.out.Threads, t)
	p.Speakers[name] = &speaker{Thread: len(p.out.Threads) - 1, Call: transcript.None}
	return p.Speakers[name]
}

// eachOwnCall visits the calls of the session and its subagents, less those that a fork copied.
func (p *parser) eachOwnCall(visit func(*transcript.Thread, *transcript.Call)) {
	if p.Speakers == nil {
		return
	}
	for name, s := range p.Speakers {
		t, first := p.out.Threads[s.Thread], 0
		if name == "" {
			first = p.Inherited
		}
		for i := first; i < len(t.Calls); i++ {
			visit(t, &t.Calls[i])
		}
	}
}

// Fold implements [format.Parser].
func (p *parser) Fold(e *event, _ int) {
	if e.Type == "" || e.key() == p.LastEvent {
		return
	}
	if p.Speakers == nil || e.Type == "session.start" || p.main().Log && e.Type != "result" {
		p.begin(e)
	}
	p.LastEvent = e.key()
	s := p.speakerOf(e)
	b, d, at := p.builderOf(s), &e.Data, e.Timestamp.Time()
	b.Touch(at)
	switch e.Type {
	case "user.message":
		p.prompt(b, e)
	case "system.message":
		b.Restate(transcript.PartSystem, "", len(d.Content), &s.SystemBytes)
	case "session.usage_record":
		p.bill(s, &d.Usage, p.keys.next(p.main().ID, d.Usage.usage()), at)
	case "assistant.message":
		p.reply(s, e)
	case "tool.execution_start":
		p.startTool(s, e)
	case "tool.execution_complete":
		p.endTool(s, e)
	case "subagent.started", "subagent.completed", "subagent.failed":
		p.delegate(b, e)
	case "session.compaction_complete":
		p.compact(s, e)
	case "session.error":
		b.Fail(transcript.APIError{Key: e.key(), Time: at, Kind: format.ErrorOfStatus(d.StatusCode)}, strings.TrimSpace(d.ErrorType+" "+d.Message))
	case "abort":
		b.Interrupt(at)
	default:
		p.sessionEvent(s, e)
	}
}

// begin starts a session. Saved output names its session only at its end, and has a stand-in until then.
func (p *parser) begin(e *event) {
	if p.Speakers != nil {
		p.sumRuns()
	}
	p.state = state{Speakers: map[string]*speaker{}, Spawned: map[string]string{}, Version: e.Data.Version}
	p.keys, p.rows, p.rowsRead = callKeys{}, nil, false
	id := e.Data.SessionID
	if id == "" && p.isInSessionFolder() {
		id = path.Base(path.Dir(p.src.Path))
	}
	p.addSpeaker("", &transcript.Thread{Agent: agentName, ID: cmp.Or(id, e.ID, "output")})
}

func (p *parser) isInSessionFolder() bool {
	return path.Base(path.Dir(path.Dir(p.src.Path))) == eventsFolder
}

// speakerOf returns the conversation of an event. The oldest releases name a subagent only by the tool use that started it.
func (p *parser) speakerOf(e *event) *speaker {
	tool := cmp.Or(e.Data.ParentTool, e.Data.Usage.ParentTool)
	if strings.HasPrefix(e.Type, "subagent.") {
		tool = e.Data.ToolCallID
	}
	name := cmp.Or(e.AgentID, p.Spawned[tool], tool)
	if tool != "" {
		p.Spawned[tool] = name
	}
	if s := p.Speakers[name]; s != nil {
		return s
	}
	session := p.main()
	s := p.addSpeaker(name, &transcript.Thread{
		Agent: agentName, ID: format.SubagentID(name, session.ID), Subagent: true, Session: session.ID, CWD: session.CWD,
	})
	s.Model = p.Speakers[""].Model
	return s
}

func (p *parser) sessionEvent(s *speaker, e *event) {
	b, d, at := p.builderOf(s), &e.Data, e.Timestamp.Time()
	switch e.Type {
	case "session.start", "session.resume":
		p.Runs.abandon(s.Model)
		s.Model, s.Effort = cmp.Or(d.SelectedModel, s.Model), cmp.Or(d.Effort, s.Effort)
		b.CWD, p.Branch = cmp.Or(b.CWD, d.Context.CWD), d.Context.Branch
		b.Repository = cmp.Or(b.Repository, repositoryName(d.Context.Repository))
	case "session.context_changed":
		b.CWD, p.Branch = cmp.Or(b.CWD, d.CWD), d.Branch
	case "session.model_change":
		s.Model, s.Effort = cmp.Or(d.NewModel, s.Model), d.Effort
	case "session.shutdown":
		p.Runs.shutDown(d.Models, s.Model, at)
	case "session.info":
		if from := forkedFrom().FindStringSubmatch(d.Message); d.InfoType == "fork" && from != nil {
			p.inherit(from[1], at)
		}
	case "result":
		p.nameOutput(e.SessionID)
	}
}

var forkedFrom = format.Pattern(`(?s)^Forked from .*?\(?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`)

// inherit hands all that was read so far to the session from which a fork copied it: its calls and
// subagents get the keys and names that they have there, and its totals are not counted here.
func (p *parser) inherit(from string, at transcript.Time) {
	keys := callKeys{}
	p.eachOwnCall(func(_ *transcript.Thread, call *transcript.Call) { call.Key = keys.next(from, call.Usage) })
	for name, s := range p.Speakers {
		if name != "" {
			p.out.Threads[s.Thread].ID = format.SubagentID(name, from)
			delete(p.Speakers, name)
		}
	}
	session := p.main()
	session.Forked, session.ForkedFrom = true, from
	p.Inherited, p.Forked, p.keys, p.builders = len(session.Calls), at, callKeys{}, map[int]*build.Builder{}
	p.Runs = runs{Last: p.Runs.Last}
}

// nameOutput gives saved output the ID of its session, whose own file it then yields to.
func (p *parser) nameOutput(session string) {
	for name, s := range p.Speakers {
		t := p.out.Threads[s.Thread]
		if t.Log, t.Origin = true, "headless"; session == "" {
			continue
		}
		if t.ID = session; name != "" {
			t.ID, t.Session = format.SubagentID(name, session), session
		}
	}
}
