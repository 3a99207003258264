package hermes

import (
	"cmp"
	"fmt"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A session makes a thread of a chain of rows.
type session struct {
	*build.Builder
	*database
	out    *transcript.Transcript
	copies copies
	// invoked has the tool calls so far. A copied message repeats their ids.
	invoked map[transcript.Key]bool
	// compacted is true if the latest message was compacted in place.
	compacted bool
}

func (d *database) readSession(id string, into *transcript.Transcript) error {
	s := &session{
		Builder: build.New(d.src, &transcript.Thread{Agent: name, ID: id}), database: d, out: into,
		copies: copies{seen: map[transcript.Key]originals{}}, invoked: map[transcript.Key]bool{},
	}
	s.NoContext = true
	if err := s.relate(d.rows[id]); err != nil {
		return err
	}
	for i, r := range d.chains[id] {
		if err := s.addRow(r, i > 0); err != nil {
			return err
		}
	}
	// A row is made when a chat is opened, whether or not anything is said.
	if len(s.Calls)+len(s.Turns)+len(s.Tools) > 0 {
		into.Threads = []*transcript.Thread{s.Thread}
	}
	return nil
}

// relate links the session to the one above it. A fork learns its source's messages, so as to know their copies.
func (s *session) relate(first *row) error {
	kind, parent := s.rows.relationOf(first)
	parent = cmp.Or(s.firstOf[parent], parent)
	switch kind {
	case subagent:
		// If the parent was deleted, nothing says whether this row was its subagent or its continuation.
		s.Subagent, s.Parent = s.rows[parent] != nil || first.source == "subagent", parent
	case fork:
		s.Forked, s.ForkedFrom = true, parent
		for _, r := range s.chains[parent] {
			s.copies.expect()
			if err := s.eachMessage(r, func(m *message) { s.recall(m, timeOf(first.started)) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// recall remembers a message of a fork's source, if it is from before the fork.
func (s *session) recall(m *message, forked transcript.Time) {
	if m.role != "tool" && m.time <= forked {
		s.copies.isCopy(m)
	}
}

func (s *session) addRow(r *row, continues bool) error {
	s.Touch(timeOf(r.started))
	s.CWD = cmp.Or(s.CWD, r.cwd)
	// A continuation takes its parent's title with a number added.
	if s.Title == 0 {
		s.Title = s.Excerpt(r.title, format.SummaryLength)
	}
	switch r.source {
	case "cron", "api_server":
		s.Origin = "headless"
	case "cli":
		s.Origin = "interactive"
	}
	s.copies.expect()
	compactions := len(s.Compactions)
	err := s.eachMessage(r, func(m *message) { s.add(r, m) })
	if continues && len(s.Compactions) == compactions {
		s.compact(r.id, timeOf(r.started), "")
	}
	s.bill(r)
	if r.ended != 0 && s.State == transcript.StateRunning {
		s.SetOutcome(transcript.OutcomeUnknown)
	}
	return err
}

func (s *session) add(r *row, m *message) {
	if s.compacted && !m.compacted {
		s.copies.expect()
	}
	s.compacted = m.compacted
	switch {
	case m.role == "tool":
		s.answer(m)
		return
	case m.role != "user" && m.role != "assistant" || s.copies.isCopy(m):
		return
	}
	s.Touch(m.time)
	switch {
	case m.isSummary():
		s.compact(r.id, m.time, m.text)
	case m.role == "user":
		_, key := s.UniqueKey(build.Turns, fmt.Append(nil, r.id, "\x00", m.text))
		if s.Prompt(key, m.time, m.text); m.inactive && !m.compacted {
			s.SetOutcome(transcript.OutcomeReverted)
		}
	default:
		s.reply(r, m)
	}
}

// compact adds a compaction of a row. The first has the same key whether or not its summary is found.
func (s *session) compact(row string, at transcript.Time, summary string) {
	_, key := s.UniqueKey(build.Compactions, []byte(row+" compaction"))
	s.Compact(transcript.Compaction{Key: key, Time: at, Keep: s.Here(), Place: transcript.PlaceLocal}, transcript.None, summary)
}

func (s *session) reply(r *row, m *message) {
	s.Extend(m.time, false)
	if m.reasoning != "" {
		s.Think(m.time, transcript.None, m.reasoning)
	}
	if m.text != "" {
		s.Say(m.time, transcript.None, m.text)
	}
	calls, err := m.calls()
	s.warn(tableMessages, err)
	for i := range calls {
		s.invoke(r, &calls[i], m.time)
	}
	if len(calls) == 0 && m.finish != "tool_calls" {
		s.Conclude(m.text)
	} else {
		s.SetOutcome(transcript.OutcomeOpen)
	}
}

func (s *session) invoke(r *row, call *toolCall, at transcript.Time) {
	tool, logged := call.Function.Name, []byte(call.Function.Arguments)
	if c := jsonl.NewCursor(logged); c.Peek() == jsonl.KindString {
		logged = []byte(c.String().String())
	}
	id := fmt.Append(nil, call.ID, "\x00", tool, "\x00", string(logged))
	if call.ID != "" && s.invoked[transcript.KeyOf(id)] {
		return
	}
	s.invoked[transcript.KeyOf(id)] = true
	_, key := s.UniqueKey(build.Tools, append(id, r.id...))
	s.Invoke(transcript.None, &build.Invocation{
		Key: key, ID: call.ID, Name: tool, Time: at, Bucket: s.tools.Of(tool), Arguments: arguments.Read(logged),
		Summary: format.TextField(logged, "goal", "code"),
	})
	if tool == "todo" && format.HasField(logged, "todos") && !jsonl.NewCursor(logged).Field("merge").Bool() {
		s.SetTodos(logged)
	}
}

// answer adds a tool's result, unless it is a copy. It has no flag for failure, but its JSON may show one.
func (s *session) answer(m *message) {
	tool := s.LatestTool(m.callID)
	if tool == transcript.None || s.Tools[tool].Flags&transcript.Answered != 0 {
		return
	}
	s.Touch(m.time)
	s.Extend(m.time, true)
	result := jsonl.NewCursor([]byte(m.text))
	failed := result.Field("exit_code").OptionalInt() != 0 || result.Field("error").String().String() != "" ||
		string(result.Field("success").Raw()) == "false"
	s.Answer(tool, build.Result{Time: m.time, Text: m.text, Failed: failed, Name: m.toolName})
}

func (s *session) warn(table string, err error) {
	if err != nil {
		s.out.Warn("bad_record", "table "+table+", session "+s.ID+": "+err.Error(), 0)
	}
}
