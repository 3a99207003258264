package rollout

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// meta is a session_meta.
type meta struct {
	id, session, parent, forkedFrom  string
	cwd, branch, repository          string
	version, originator, source      string
	subagent                         bool
	subagentType, agentPath, ownRole string
	created                          transcript.Time
	base                             transcript.Base
	// instructions is the size of the system prompt.
	instructions int
}

func (m *meta) decode(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "id":
			m.id = c.String().String()
		case "session_id":
			m.session = c.String().String()
		case "parent_thread_id":
			m.parent = cmp.Or(c.String().String(), m.parent)
		case "forked_from_id":
			m.forkedFrom = c.String().String()
		case "timestamp":
			m.created = format.PlausibleTime(c.Time())
		case "cwd":
			m.cwd = c.String().String()
		case "cli_version":
			m.version = c.String().String()
		case "originator":
			m.originator = c.String().String()
		case "agent_role", "agent_type":
			m.ownRole = cmp.Or(c.String().String(), m.ownRole)
		case "agent_path":
			m.agentPath = cmp.Or(c.String().String(), m.agentPath)
		case "source":
			m.decodeSource(c)
		case "git":
			m.branch = c.Field("branch").String().String()
			m.repository = repositoryName(c.Field("repository_url").String().String())
		case "history_base":
			m.base.Thread = c.Field("thread_id").String().String()
			m.base.Position = c.Field("end_ordinal_exclusive").OptionalInt()
		case "base_instructions":
			for _, text := range wire.AppendParts(nil, c) {
				m.instructions += text.Size()
			}
		}
	}
}

func (m *meta) decodeSource(c *jsonl.Cursor) {
	if c.Peek() == jsonl.KindString {
		m.source = c.String().String()
		return
	}
	c = c.Field("subagent")
	switch c.Peek() {
	case jsonl.KindString:
		m.subagent, m.subagentType = true, c.String().String()
	case jsonl.KindObject:
		m.subagent, m.subagentType = true, c.Field("other").String().String()
		var spawn meta
		spawn.decode(c.Field("thread_spawn"))
		m.parent = cmp.Or(m.parent, spawn.parent)
		m.agentPath = cmp.Or(m.agentPath, spawn.agentPath)
		m.ownRole = cmp.Or(m.ownRole, spawn.ownRole)
	}
}

// repositoryName returns the last element of a URL in any of git's spellings.
func repositoryName(url string) string {
	url = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(url, `/\`), ".git"), `/\`)
	// A URL without a path would end in its host, and perhaps a password.
	if name := url[strings.LastIndexAny(url, `/\:`)+1:]; !strings.Contains(name, "@") {
		return name
	}
	return ""
}

func (m *meta) origin() string {
	switch {
	case m.originator == "codex_github_action":
		return "ci"
	case m.source == "exec" || m.source == "mcp" || m.originator == "codex_exec":
		return "headless"
	case m.source == "cli" || m.source == "vscode" || m.originator == "codex_cli_rs":
		return "interactive"
	}
	return ""
}

// The minor versions from which the client is known to log usage after the reply, the start and end
// of each task, and a record of each call.
const replyFirstSince, tasksSince, recordsSince = 98, 100, 153

// minor returns the second number of a version that begins with 0, and whether it is such a one.
func (m *meta) minor() (int, bool) {
	rest, ok := strings.CutPrefix(m.version, "0.")
	digits, _, _ := strings.Cut(rest, ".")
	minor, err := strconv.Atoi(digits)
	return minor, ok && err == nil
}

// threadInName returns the first UUID in a file's name or, failing that, the name.
func threadInName(name string) string {
	for start := 0; start+uuidLength <= len(name); start++ {
		if id := name[start : start+uuidLength]; isUUID([]byte(id)) {
			return id
		}
	}
	return name
}

// beginThread starts a thread. The file's name stands in for its id in case the first line is lost.
func (p *parser) beginThread() {
	p.thread = build.New(p.src, &transcript.Thread{Agent: wire.Agent, ID: threadInName(path.Base(p.src.Path))})
	p.state, p.standing, p.turnsSeen = state{}, nil, 0
	p.transcript.Threads = append(p.transcript.Threads, p.thread.Thread)
}

func (p *parser) foldMeta(r *record, line int) {
	var m meta
	payload := r.payload
	m.decode(&payload)
	if p.thread == nil || p.beginsAnotherFile(&m, r.time) {
		p.beginThread()
	}
	switch {
	case !p.Described:
		p.describe(&m, r.time)
		if r.bare {
			p.transcript.Warn("no_usage", "this early version of Codex logged no usage, so the session's cost is unknown", line)
		}
	case m.id == p.thread.ID:
		p.Setting.Branch = cmp.Or(m.branch, p.Setting.Branch)
	}
}

// beginsAnotherFile reports whether a session_meta starts a second rollout, as when several files are
// joined with cat, in any order. One rollout can also repeat its own session_meta, and a fork copies its
// parent's.
func (p *parser) beginsAnotherFile(m *meta, at transcript.Time) bool {
	t := p.thread
	if !p.Described {
		return len(t.Turns)+len(t.Calls)+len(t.Tools)+len(t.Compactions)+len(t.Arrivals) > 0
	}
	if m.id == t.ID {
		sameFileAgain := at == p.Opened && t.End > at
		earlierFile := at != 0 && at < p.Opened && t.Base.Thread != ""
		return sameFileAgain || earlierFile || m.base != t.Base && m.base.Thread != ""
	}
	return !p.copiesAncestor(m, at)
}

// copiesAncestor reports whether another thread's session_meta is part of a fork's copy of its ancestors.
func (p *parser) copiesAncestor(m *meta, at transcript.Time) bool {
	t := p.thread
	younger := m.id != t.ForkedFrom && cmp.Or(format.UUIDTime(m.id), m.created) > p.Born
	switch {
	case younger, t.Base.Thread != "":
		// A thread with a history_base copies no lines.
		return false
	case p.Inheriting || p.Fork.Tentative:
		// Within the copy, time never runs backwards.
		return at >= p.LastLine
	default:
		// Early forks do not name their parent, and its session_meta directly follows their own.
		return p.LastLine == 0 && len(t.Turns)+len(t.Calls) == 0
	}
}

func (p *parser) describe(m *meta, at transcript.Time) {
	t := p.thread
	t.ID = cmp.Or(m.id, t.ID)
	t.CWD, t.Repository, t.Origin, t.Base = m.cwd, m.repository, m.origin(), m.base
	t.Forked, t.ForkedFrom = m.forkedFrom != "", m.forkedFrom
	if m.subagent {
		t.Subagent, t.Parent, t.Type = true, m.parent, cmp.Or(m.subagentType, m.ownRole)
		t.Task = taskKey(m.parent, m.agentPath)
		if m.session != m.id {
			t.Session = m.session
		}
	}
	p.Described, p.Opened, p.Born = true, at, cmp.Or(format.UUIDTime(t.ID), m.created, at)
	minor, known := m.minor()
	p.Inheriting, p.UsageFirst = t.Forked, known && minor < replyFirstSince
	// Where tasks are logged, the thread's own work begins with one.
	p.Fork = fork{Copied: known && minor >= tasksSince, Recorded: known && minor >= recordsSince}
	p.Setting.Branch, p.Setting.Version = m.branch, m.version
	if at == 0 {
		t.Touch(p.Born)
	}
	if m.base.Thread != "" {
		// The file named by history_base already holds the system prompt and the tool definitions.
		p.Context.System, p.Context.HasDefinitions = m.instructions, true
	} else {
		p.addSystem(m.instructions)
	}
}

func (p *parser) foldTurnContext(r *record) {
	e := &r.event
	if len(e.model) > 0 && string(e.model) != p.Setting.Model {
		p.Setting.Model, p.DefaultEffort = string(e.model), ""
	}
	if string(e.effort) != p.Setting.Effort {
		p.Setting.Effort = string(e.effort)
	}
	if p.thread.CWD == "" {
		p.thread.CWD = r.payload.Field("cwd").String().String()
	}
	// In the versions that log usage first, this line opens each request.
	p.Billing.AwaitsReply = false
}

func (p *parser) foldSettings(r *record) {
	settings := *r.payload.Field("thread_settings")
	p.Setting.Tier = settings.Field("service_tier").String().String()
	// A file that carries on from another may compact before any turn_context names its model.
	if model := settings.Field("model").String().String(); p.Setting.Model == "" {
		p.Setting.Model = model
	}
}
