package copilot

import (
	"cmp"
	"fmt"
	"path"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

const usageTable = "assistant_usage_events"

// isStore takes a database that cannot be inspected for the store if it has the store's name, so that
// damage is reported. Under any other name it is more likely another agent's.
func isStore(p format.Probe) bool {
	var schemaErr error
	matches, err := sqlite.Inspect(p, func(s *sqlite.Snapshot) bool {
		var schema sqlite.Schema
		schema, schemaErr = s.Schema(usageTable)
		return schema.Has(usageTable, "session_id")
	})
	return matches || cmp.Or(err, schemaErr) != nil && path.Base(p.Path) == databaseFile
}

// A row is one call in the database.
type row struct {
	callUsage
	key transcript.Key
	at  transcript.Time
	// agent is empty for the main conversation.
	agent string
	// fault says why the row cannot be counted.
	fault error
}

func readRows(s *sqlite.Snapshot, schema sqlite.Schema, session string) (rows []row, err error) {
	var r row
	var created string
	var duration float64
	text := func(name string, into *string) sqlite.Column {
		return sqlite.Column{Expression: schema.Text(usageTable, name), Into: into}
	}
	count := func(name string, into *int64) sqlite.Column {
		return sqlite.Column{Expression: schema.Integer(usageTable, name), Into: into}
	}
	columns := []sqlite.Column{
		text("agent_id", &r.agent), text("parent_tool_call_id", &r.ParentTool), text("model", &r.Model),
		text("reasoning_effort", &r.Effort), text("initiator", &r.Initiator), text("created_at", &created),
		count("input_tokens", &r.Input), count("cache_read_tokens", &r.CacheRead), count("cache_write_tokens", &r.CacheWrite),
		count("output_tokens", &r.Output), count("reasoning_tokens", &r.Reasoning),
		{Expression: schema.Real(usageTable, "total_nano_aiu"), Into: &r.NanoAIU},
		{Expression: schema.Real(usageTable, "duration_ms"), Into: &duration},
	}
	keys := callKeys{}
	err = s.Select(columns, sqlite.Ask(usageTable+" WHERE session_id = ? ORDER BY rowid", session), func() error {
		r.agent, r.at, r.Duration = cmp.Or(r.agent, r.ParentTool), timeOfRow(created), nil
		if duration > 0 {
			r.Duration = new(duration)
		}
		r.key, r.fault = keys.next(session, r.usage()), r.check()
		rows = append(rows, r)
		return nil
	})
	return rows, err
}

// timeOfRow also reads SQLite's own form of a time, which a row gets if the client gives none.
func timeOfRow(created string) transcript.Time {
	if len(created) == len("2006-01-02 15:04:05") {
		created = created[:10] + "T" + created[11:] + "Z"
	}
	return format.Timestamp(created).Time()
}

// rowsBeside returns a session's rows from the database beside its events, or nil if there is none.
// They only tell which message each call wrote. The database is a source of its own, so a failure
// here loses no usage, and is reported when that source is read.
func rowsBeside(events, session string) (rows []row) {
	database := path.Join(events, "..", "..", "..", databaseFile)
	_, _ = sqlite.Inspect(format.Probe{Path: database, Head: []byte(sqlite.Magic)}, func(s *sqlite.Snapshot) bool {
		if schema, err := s.Schema(usageTable); err == nil && schema.Has(usageTable, "session_id") {
			rows, _ = readRows(s, schema, session)
		}
		return true
	})
	return rows
}

// listSessions makes a part of each session that has usage. Rows are only ever added or deleted.
func listSessions(s *sqlite.Snapshot, src format.Source) (parts []sqlite.Part, err error) {
	schema, err := s.Schema(usageTable, "sessions")
	if err != nil {
		return nil, err
	}
	var session string
	var count, last int64
	sizes := sqlite.Ask("SELECT session_id, count(*), max(rowid) FROM " + usageTable + " WHERE session_id IS NOT NULL GROUP BY session_id")
	err = s.Each(sizes, func() error {
		id := session
		parts = append(parts, sqlite.Part{Name: id, Token: fmt.Sprint(count, last), Read: func(into *transcript.Transcript) error {
			return readSession(s, schema, build.NewThreads(src, into, agentName), id, into)
		}})
		return nil
	}, &session, &count, &last)
	return parts, err
}

// readSession gives a session's rows as sidecars. They add the calls that its events lack: those that
// were rewound, or all of them if the events were deleted.
func readSession(s *sqlite.Snapshot, schema sqlite.Schema, threads *build.Threads, id string, into *transcript.Transcript) error {
	session := threads.Named(id)
	session.Sidecar = true
	branch, err := describeSession(s, schema, session)
	if err != nil {
		return err
	}
	rows, err := readRows(s, schema, id)
	for i := range rows {
		r, b := &rows[i], session
		if r.fault != nil {
			into.Warn("bad_line", r.fault.Error(), 0)
			continue
		}
		if r.agent != "" {
			b = threads.Named(format.SubagentID(r.agent, id))
			b.Sidecar, b.Subagent, b.Session = true, true, id
		}
		b.Touch(r.at)
		b.AddCall(r.call(r.key, r.at), idOf(r.key), transcript.Setting{Model: r.Model, Effort: r.Effort, Branch: branch})
	}
	return err
}

func describeSession(s *sqlite.Snapshot, schema sqlite.Schema, session *build.Builder) (branch string, err error) {
	const table = "sessions"
	if !schema.Has(table, "id") {
		return "", nil
	}
	var repository string
	columns := []sqlite.Column{
		{Expression: schema.Text(table, "cwd"), Into: &session.CWD},
		{Expression: schema.Text(table, "repository"), Into: &repository},
		{Expression: schema.Text(table, "branch"), Into: &branch},
	}
	err = s.Select(columns, sqlite.Ask(table+" WHERE id = ?", session.ID), func() error { return nil })
	session.Repository = repositoryName(repository)
	return branch, err
}

// repositoryName returns the NAME of OWNER/NAME.
func repositoryName(repository string) string {
	_, name := path.Split(repository)
	return name
}
