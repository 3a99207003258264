package qwen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// subagent returns the thread of a subagent. A fork's copy of it is named as in the session that ran it.
func (p *parser) subagent(r *record, name string) *build.Builder {
	b := p.threads.Named(format.SubagentID(name, cmp.Or(r.ForkedFrom.SessionID, r.SessionID)))
	b.Subagent, b.Session, b.CWD = true, r.SessionID, cmp.Or(b.CWD, r.CWD)
	return b
}

// spawned returns the thread of a subagent in the telemetry. At its first event it is tied to the tool
// use that started it, whose id ends its name or, in older releases, which is the first to wait for its type.
func (p *parser) spawned(r *record, name string) *build.Builder {
	child := p.subagent(r, name)
	if child.Type != "" {
		return child
	}
	child.Type = cmp.Or(r.payload.Event.SubagentName, name[:max(0, strings.LastIndex(name, "-"))], name)
	i := slices.IndexFunc(p.Spawns, func(s transcript.Spawn) bool {
		return s.Thread == "" && strings.HasSuffix(name, "-"+p.IDs.Get(p.Tools[s.Tool].ID))
	})
	if i < 0 {
		i = slices.IndexFunc(p.Spawns, func(s transcript.Spawn) bool {
			return s.Thread == "" && s.Turn == p.TurnIndex() && strings.EqualFold(s.Type, child.Type) && s.State != transcript.StateFailed
		})
	}
	if i >= 0 {
		p.Spawns[i].Thread, p.Spawns[i].Started = child.ID, true
	}
	return child
}

// endSpawn takes a subagent's state and answer from the result of the tool that started it. One that
// runs in the background has not begun by then, and the result says nothing of it.
func (p *parser) endSpawn(tool int32, result *build.Result) {
	for i := len(p.Spawns) - 1; i >= 0 && p.Spawns[i].Tool >= tool; i-- {
		switch spawn := &p.Spawns[i]; {
		case spawn.Tool != tool:
		case result.Failed:
			spawn.State = transcript.StateFailed
		case spawn.Started:
			spawn.State = transcript.StateFinished
			child := p.threads.Named(spawn.Thread)
			child.Replies = []transcript.Text{child.Excerpt(result.Text, format.AnswerLength)}
		}
	}
}

// A subagentNote is the .meta.json beside a subagent's file.
type subagentNote struct {
	AgentID     string `json:"agentId"`
	Type        string `json:"agentType"`
	Description string `json:"description"`
	Session     string `json:"parentSessionId"`
	Parent      string `json:"parentAgentId"`
	Status      string `json:"status"`
}

func isSubagentNote(p format.Probe) bool {
	for _, name := range []string{"parentSessionId", "agentId", "agentType", "createdAt"} {
		if !format.HasField(p.Record, name) {
			return false
		}
	}
	return true
}

func readSubagentNote(_ format.Source, document []byte) (format.Document, error) {
	var note subagentNote
	if err := format.Unmarshal(document, &note); err != nil || strings.HasPrefix(note.Type, "managed-") {
		return format.Document{}, err
	}
	t := &transcript.Thread{
		Agent: agentName, ID: format.SubagentID(note.AgentID, note.Session), Sidecar: true, Subagent: true, Session: note.Session, Type: note.Type,
	}
	if note.Parent != "" {
		t.Parent = format.SubagentID(note.Parent, note.Session)
	}
	t.Description = format.AddExcerpt(t, []byte(note.Description), format.SummaryLength)
	switch note.Status {
	case "completed":
		t.State = transcript.StateFinished
	case "failed":
		t.State = transcript.StateFailed
	case "cancelled":
		t.State = transcript.StateStopped
	}
	return format.Document{Threads: []*transcript.Thread{t}}, nil
}
