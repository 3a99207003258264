package grok

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A parser folds the updates of a file. Files that were joined give a thread for each session.
type parser struct {
	src      format.Source
	threads  *build.Threads
	tools    arguments.Buckets
	branch   string
	sessions map[string]*state
}

// A session is one thread and what must be known of it to read on.
type session struct {
	*build.Builder
	*state
	tools  arguments.Buckets
	branch string
}

// state holds no transcript text.
type state struct {
	// Last is the kind of the latest update, since a message may come in several chunks. LastKey tells a repeated line.
	Last    string
	LastKey transcript.Key
	// Run says what set off the work that is under way.
	Run run
	// Unbilled is true once a model has answered, until usage is logged. Lost is true if it never was.
	Unbilled, Lost bool
	// Children are the subagents that were started since the last turn ended.
	Children []child
}

type run uint8

const (
	runTyped run = iota
	// runWoken follows a notice, such as a subagent's report, that came after the prompt had been answered.
	runWoken
	// runCommand follows a command such as /compact, which the client itself answers.
	runCommand
)

func newParser(src format.Source, t *transcript.Transcript, tools arguments.Buckets, saved []byte) (*parser, error) {
	p := &parser{src: src, threads: build.NewThreads(src, t, name), tools: tools, branch: branchBeside(src.Path), sessions: map[string]*state{}}
	return p, format.RestoreState(saved, &p.sessions)
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) {
	for id, s := range p.sessions {
		t := p.threads.Named(id)
		if t.Incomplete = ""; s.Lost || s.Unbilled {
			t.Incomplete = "Grok logs usage when a turn ends, and some turn has none"
		}
	}
	return format.SaveState(&p.sessions)
}

// Fold implements [format.Parser].
func (p *parser) Fold(r *record, _ int) {
	id, kind := r.Params.SessionID, r.Params.Update.Kind
	if kind == "" {
		return
	}
	b := p.threads.Named(id)
	b.NoContext = true
	if p.sessions[id] == nil {
		p.sessions[id], b.CWD = &state{}, directoryOf(p.src.Path)
	}
	s := session{Builder: b, state: p.sessions[id], tools: p.tools, branch: p.branch}
	if r.key == s.LastKey {
		return
	}
	// An event's id begins with that of the session that wrote it, which a fork leaves as it was.
	if cut := strings.LastIndexByte(r.Params.Meta.EventID, '-'); cut == len(id) && r.Params.Meta.EventID[:cut] != id {
		s.Forked, s.ForkedFrom = true, r.Params.Meta.EventID[:cut]
	} else {
		s.Touch(r.time)
	}
	s.apply(r)
	s.Last, s.LastKey = kind, r.key
}

// directoryOf returns the working directory that a session's folder is named after, or "".
func directoryOf(updates string) string {
	encoded := path.Base(path.Dir(path.Dir(updates)))
	if directory, err := url.PathUnescape(encoded); err == nil && directory != encoded {
		return directory
	}
	return ""
}

func (s session) apply(r *record) {
	switch u := &r.Params.Update; u.Kind {
	case "user_message_chunk":
		s.prompt(r)
	case "agent_message_chunk":
		s.say(r)
	case "agent_thought_chunk":
		s.noteAnswer(r.time)
		s.Think(r.time, transcript.None, textOf(u.Content))
	case "tool_call":
		s.invoke(r)
	case "tool_call_update":
		s.answer(r)
	case "turn_completed":
		s.complete(r)
	case "subagent_spawned":
		s.spawn(r)
	case "subagent_finished":
		s.finishChild(u)
	case "auto_compact_completed":
		s.compact(r)
	case "rewind_marker":
		for i := len(s.Turns) - 1; i >= 0 && s.Turns[i].Position >= u.RewindTo; i-- {
			s.Turns[i].Outcome = transcript.OutcomeReverted
		}
	}
}

func (s session) prompt(r *record) {
	u := &r.Params.Update
	text, turn := textOf(u.Content), s.Turn()
	working := turn != nil && turn.Outcome == transcript.OutcomeOpen
	switch host := string(u.Meta.HostTurn); {
	case host != "" && host != "false" && host != "null":
		s.Run = runCommand
		s.Inject(r.time, "command", text)
	case u.Meta.Hidden:
		if !working {
			s.Run = runWoken
		}
		s.Inject(r.time, "notice", text)
	case working && s.Last == u.Kind && turn.Position == u.Meta.PromptIndex:
		// A prompt has a chunk for each of its texts and images.
		if turn.Prompt == 0 {
			turn.Prompt = s.Excerpt(text, format.PromptLength)
		}
		s.Note(r.time, transcript.MessagePrompt, "", text)
	default:
		// A prompt with the index of the open turn steers that turn, whose usage is yet to come.
		s.Lost = s.Lost || s.Unbilled && (!working || turn.Position != u.Meta.PromptIndex)
		s.Run = runTyped
		s.Prompt(r.key, r.time, text)
		s.Turn().Position = u.Meta.PromptIndex
	}
}

// noteAnswer records that a model was at work.
func (s session) noteAnswer(at transcript.Time) {
	s.Unbilled = s.Unbilled || s.Run != runCommand
	s.extend(at, false)
}

func (s session) extend(at transcript.Time, toolRunning bool) {
	if s.Run == runTyped {
		s.Extend(at, toolRunning)
	}
}

func (s session) say(r *record) {
	s.noteAnswer(r.time)
	u := &r.Params.Update
	if s.Run != runTyped || s.Last == u.Kind {
		s.Remark(r.time, transcript.None, textOf(u.Content))
		return
	}
	s.Say(r.time, transcript.None, textOf(u.Content))
}

func (s session) complete(r *record) {
	u := &r.Params.Update
	if strings.HasPrefix(u.PromptID, "subagent-completed-") {
		s.Run = runWoken
	}
	s.extend(r.time, false)
	if u.Usage != nil && s.bill(r) {
		s.Unbilled = false
	}
	if s.Run == runTyped {
		s.conclude(r)
	}
	s.Lost, s.Unbilled, s.Children = s.Lost || s.Unbilled, false, nil
	// Whatever comes before the next prompt was not asked for.
	s.Run = runWoken
}

func (s session) conclude(r *record) {
	switch u := &r.Params.Update; u.StopReason {
	case "cancelled":
		s.Interrupt(r.time)
	case "error", "rate_limit":
		s.Fail(transcript.APIError{Key: r.key, Time: r.time}, cmp.Or(textOf(u.Result), u.StopReason))
	default:
		s.SetOutcome(transcript.OutcomeCompleted)
	}
}

// bill adds the usage of a turn, and reports whether there was any.
func (s session) bill(r *record) (billed bool) {
	u := &r.Params.Update
	outlived := s.includeChildren(u.PromptID)
	rows := u.Usage.rows()
	for _, model := range slices.Sorted(maps.Keys(rows)) {
		row := rows[model]
		row.PartialCost = row.PartialCost || u.Usage.PartialCost || u.Usage.Incomplete
		call := transcript.Call{Time: r.time, Usage: row.tokens(), Stated: row.cost(), Grain: transcript.GrainTurn}
		if call.Usage.Total() == 0 {
			continue
		}
		// A sum cannot show which of its calls paid the rate for long prompts, so xAI's own figure is the cost.
		if call.Stated > 0 {
			call.Flags |= transcript.Charged
		}
		if (u.Usage.Incomplete || row.Incomplete) && !outlived {
			call.Flags |= transcript.Partial
		}
		if s.Run == runWoken {
			call.Flags |= transcript.Background
		}
		id := cmp.Or(u.PromptID, r.Params.Meta.EventID, s.ID+"@"+string(r.Seconds)) + "/" + model
		s.AddCall(call, []byte(id), transcript.Setting{Model: model, Branch: s.branch})
		billed = true
	}
	return billed
}

func (s session) compact(r *record) {
	c := transcript.Compaction{Key: r.key, Time: r.time, Keep: s.Here(), Place: transcript.PlaceLocal}
	// Both kinds have the same update. Between turns, and with no command before it, it could be either.
	switch s.Run {
	case runCommand:
		c.Trigger = transcript.TriggerManual
	case runTyped:
		c.Trigger = transcript.TriggerAuto
	}
	if before := r.Params.Update.TokensBefore; before > 0 && before <= format.MaxTokens {
		c.Before = before
	}
	s.Compact(c, transcript.None, "")
}
