package pi

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// This file reads a subagent's own file, and gives it the name by which its parent knows it.

// answerTool is the tool by which a subagent hands in its answer, where the agent has one.
const answerTool = "yield"

// beginSubagent takes in the entry that shows a session to be a subagent, and no fork.
func (p *parser) beginSubagent(e *entry) {
	p.Subagent, p.Forked, p.ForkedFrom = true, false, ""
	p.Session, p.Type = cmp.Or(p.Session, p.Above), string(e.Agent)
	if p.Task.IsZero() {
		p.Task = taskKey(string(e.Task))
	}
	p.Arrive(transcript.PartSystem, "", arguments.Size(e.SystemPrompt), transcript.Fixed)
}

// keepAnswer takes a subagent's answer from the arguments of [answerTool]. It may be any JSON value.
func (p *parser) keepAnswer(args []byte) {
	answer := jsonl.NewCursor(args).Field("data")
	if answer.Peek() == jsonl.KindString {
		p.Conclude(answer.String().String())
		return
	}
	p.Conclude(string(args))
}

// isAdvisor tells the file of a second model that follows a session and comments on it.
func isAdvisor(file string) bool { return strings.HasPrefix(path.Base(file), "__advisor") }

// advise adds an advisor's entry. Only its calls matter, and they belong to the session that it follows.
func (p *parser) advise(e *entry) {
	m := &e.Message
	if m.Role == "assistant" {
		p.call(e, &m.Usage, transcript.Setting{Model: cmp.Or(m.ResponseModel, m.Model)}, transcript.PurposeAdvisor)
		return
	}
	p.call(e, &e.Usage, transcript.Setting{Model: e.Model}, transcript.PurposeAdvisor)
}

// taskKey returns the key of a subagent's first prompt, which its parent knows too. An empty one has none.
func taskKey(prompt string) transcript.Key {
	if prompt = strings.TrimSpace(prompt); prompt == "" {
		return transcript.Key{}
	}
	return transcript.KeyOf([]byte("task " + prompt))
}

// nameOfRun returns the name that [Variant.placeOf] gives to the file of a run, or "" if it has none.
func (p *parser) nameOfRun(result *entry, r *run) string {
	if r.SessionFile != "" {
		_, name := p.writer.placeOf(r.SessionFile)
		return name
	}
	if !p.writer.NamesRuns || r.ID == "" {
		return ""
	}
	// A fork repeats the result, but the run's file stays with the session that made it.
	owner := cmp.Or(p.Session, p.ID)
	if result.time < p.Created {
		owner = cmp.Or(p.ForkedFrom, owner)
	}
	logged, _ := p.writer.placeOf(string(r.OutputPath))
	return shortHash(cmp.Or(logged, owner) + "/" + string(r.ID))
}

// sessionName matches the name of a session's file without its extension, and holds the session's id.
var sessionName = format.Pattern(`^\d{4}-\d\d-\d\dT[\d-]+Z_(.+)$`)

// placeOf reads the path of a session's file, which may be from another system. session is the id of
// the session in whose folder it lies, if any. name is what the file's parent can call it: its id, or,
// for a file such as run-0/session.jsonl, a hash of the part of the path that is the same in a copy.
func (v *Variant) placeOf(file string) (session, name string) {
	steps := strings.Split(strings.ReplaceAll(file, `\`, "/"), "/")
	last := len(steps) - 1
	steps[last], _, _ = strings.Cut(steps[last], ".jsonl")
	from := slices.IndexFunc(steps[:last], sessionName().MatchString)
	if from >= 0 {
		session = sessionOf(steps[from])
	}
	if sessionName().MatchString(steps[last]) {
		return session, sessionOf(steps[last])
	}
	if v.NamesRuns {
		return session, shortHash(session + "/" + steps[last])
	}
	return session, shortHash(strings.Join(steps[max(0, from):], "/"))
}

func shortHash(text string) string { return fmt.Sprintf("%016x", transcript.KeyOf([]byte(text)).Hi) }
