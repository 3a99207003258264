package opencode

import (
	"fmt"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
)

// The tables that are read. The others are never opened, and some hold secrets.
const (
	tableProject   = "project"
	tableSessionV1 = "session"
	tableMessageV1 = "message"
	tablePartV1    = "part"
	tableSessionV2 = "session_v2"
	tableMessageV2 = "session_message"
	tablePartV2    = "session_part"
	tableEvent     = "event"
)

func readSchema(db *sqlite.Snapshot) (sqlite.Schema, error) {
	return db.Schema(tableProject, tableSessionV1, tableMessageV1, tablePartV1, tableSessionV2, tableMessageV2, tablePartV2, tableEvent)
}

// holdsSessions tells opencode's tables from another program's of the same names.
func holdsSessions(tables sqlite.Schema) bool {
	return tables.Has(tableMessageV2, "data") || tables.Has(tablePartV1, "message_id") && tables.Has(tableMessageV1, "data")
}

// An entry is a session of a database, as far as can be told without reading its messages.
type entry struct {
	session session
	// tables are those in which the session has rows.
	tables []string
	// state changes whenever the session does.
	state []byte
}

// A catalog lists the sessions of a database by id.
type catalog map[string]*entry

func (c catalog) entry(id string) *entry {
	if c[id] == nil {
		c[id] = &entry{session: session{ID: id}}
	}
	return c[id]
}

func readCatalog(s *sqlite.Snapshot, tables sqlite.Schema) (catalog, error) {
	c := catalog{}
	// The row of 2.x comes last and wins: it is the one that is kept up to date.
	for _, table := range []string{tableSessionV1, tableSessionV2} {
		if err := c.readSessions(s, tables, table); err != nil {
			return nil, err
		}
	}
	for _, table := range []string{tableMessageV1, tablePartV1, tableMessageV2, tablePartV2, tableEvent} {
		if tables[table] == nil {
			continue
		}
		var id, state string
		note := func() error {
			if strings.HasPrefix(id, sessionPrefix) || table != tableEvent || c[id] != nil {
				e := c.entry(id)
				e.tables, e.state = append(e.tables, table), fmt.Appendln(e.state, table, state)
			}
			return nil
		}
		if err := s.Each(sqlite.Ask(stateQuery(tables, table)), note, &id, &state); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// stateQuery selects, for each session, something that changes with its rows in table. It never
// loads their data.
func stateQuery(tables sqlite.Schema, table string) string {
	changes := fmt.Sprintf("total(%s %% 1000000007 + octet_length(data))", tables.Integer(table, "time_updated"))
	switch table {
	case tableEvent:
		return "SELECT aggregate_id, count(*) || ' ' || total(seq) FROM event WHERE aggregate_id NOT NULL GROUP BY 1"
	case tablePartV1:
		// Parts are most of a database, so an index counts them. Only the newest still change.
		changes = "max(rowid) || ' ' || (SELECT " + changes + " FROM part WHERE rowid IN" +
			" (SELECT rowid FROM part WHERE session_id = t.session_id ORDER BY rowid DESC LIMIT 16))"
	}
	return fmt.Sprintf("SELECT session_id, count(*) || ' ' || %s FROM %s t WHERE session_id NOT NULL GROUP BY 1", changes, table)
}

func (c catalog) readSessions(s *sqlite.Snapshot, tables sqlite.Schema, table string) error {
	if tables[table] == nil {
		return nil
	}
	var (
		info         sessionInfo
		staged, root string
	)
	worktree := "''"
	if tables.Has(tableProject, "worktree") && tables.Has(table, "project_id") {
		worktree = "coalesce((SELECT worktree FROM project WHERE project.id = project_id), '')"
	}
	text := func(column string) string { return tables.Text(table, column) }
	count := func(column string) string { return tables.Integer(table, column) }
	columns := []sqlite.Column{
		{Expression: text("id"), Into: &info.ID},
		{Expression: text("parent_id"), Into: &info.ParentID},
		{Expression: text("fork_session_id"), Into: &info.Fork.SessionID},
		{Expression: text("title"), Into: &info.Title},
		{Expression: text("directory"), Into: &info.Directory},
		{Expression: text("version"), Into: &info.Version},
		{Expression: text("agent"), Into: &info.Agent},
		{Expression: text("revert"), Into: &staged},
		{Expression: worktree, Into: &root},
		{Expression: count("time_created"), Into: &info.Time.Created},
		{Expression: tables.Real(table, "cost"), Into: &info.Cost},
		{Expression: count("tokens_input"), Into: &info.Tokens.Input},
		{Expression: count("tokens_output"), Into: &info.Tokens.Output},
		{Expression: count("tokens_reasoning"), Into: &info.Tokens.Reasoning},
		{Expression: count("tokens_cache_read"), Into: &info.Tokens.Cache.Read},
		{Expression: count("tokens_cache_write"), Into: &info.Tokens.Cache.Write},
	}
	return s.Select(columns, sqlite.Ask(table), func() error {
		if info.Revert = (revert{}); staged != "" && format.Unmarshal([]byte(staged), &info.Revert) != nil {
			info.Revert = revert{}
		}
		e := c.entry(info.ID)
		e.state = fmt.Appendln(e.state, tokenOf(fmt.Append(nil, info, root)))
		e.session = info.session()
		e.session.Root = root
		if table == tableSessionV2 {
			e.session.Running = new(info.bill)
		}
		return nil
	})
}
