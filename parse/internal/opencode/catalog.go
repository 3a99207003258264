package opencode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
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

// A schema has the columns of each table that is read and exists. Both differ between releases.
type schema map[string][]string

func readSchema(s *snapshot) (schema, error) {
	tables := schema{}
	for _, table := range []string{
		tableProject, tableSessionV1, tableMessageV1, tablePartV1, tableSessionV2, tableMessageV2, tablePartV2, tableEvent,
	} {
		var column string
		add := func() error {
			tables[table] = append(tables[table], column)
			return nil
		}
		if err := s.each(ask("SELECT name FROM pragma_table_info(?)", table), add, &column); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

func (s schema) has(table, column string) bool { return slices.Contains(s[table], column) }

// holdsSessions tells opencode's tables from another program's of the same names.
func (s schema) holdsSessions() bool {
	return s.has(tableMessageV2, "data") || s.has(tablePartV1, "message_id") && s.has(tableMessageV1, "data")
}

// text and number select a column so that it scans whatever it holds, and also if it is missing.
func (s schema) text(table, column string) string   { return s.cast(table, column, "TEXT", "''") }
func (s schema) number(table, column string) string { return s.cast(table, column, "REAL", "0") }
func (s schema) count(table, column string) string  { return s.cast(table, column, "INTEGER", "0") }

func (s schema) cast(table, column, kind, zero string) string {
	if !s.has(table, column) {
		return zero
	}
	return fmt.Sprintf("coalesce(CAST(%s AS %s), %s)", column, kind, zero)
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

func readCatalog(s *snapshot, tables schema) (catalog, error) {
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
		if err := s.each(ask(tables.stateQuery(table)), note, &id, &state); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// stateQuery selects, for each session, something that changes with its rows in table. It never
// loads their data.
func (s schema) stateQuery(table string) string {
	changes := fmt.Sprintf("total(%s %% 1000000007 + octet_length(data))", s.count(table, "time_updated"))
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

func (c catalog) readSessions(s *snapshot, tables schema, table string) error {
	if tables[table] == nil {
		return nil
	}
	var (
		info         sessionInfo
		staged, root string
	)
	worktree := "''"
	if tables.has(tableProject, "worktree") && tables.has(table, "project_id") {
		worktree = "coalesce((SELECT worktree FROM project WHERE project.id = project_id), '')"
	}
	text := func(column string) string { return tables.text(table, column) }
	count := func(column string) string { return tables.count(table, column) }
	selected, columns := unzip([]selection{
		{text("id"), &info.ID},
		{text("parent_id"), &info.ParentID},
		{text("fork_session_id"), &info.Fork.SessionID},
		{text("title"), &info.Title},
		{text("directory"), &info.Directory},
		{text("version"), &info.Version},
		{text("agent"), &info.Agent},
		{text("revert"), &staged},
		{worktree, &root},
		{count("time_created"), &info.Time.Created},
		{tables.number(table, "cost"), &info.Cost},
		{count("tokens_input"), &info.Tokens.Input},
		{count("tokens_output"), &info.Tokens.Output},
		{count("tokens_reasoning"), &info.Tokens.Reasoning},
		{count("tokens_cache_read"), &info.Tokens.Cache.Read},
		{count("tokens_cache_write"), &info.Tokens.Cache.Write},
	})
	return s.each(ask("SELECT "+selected+" FROM "+table), func() error {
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
	}, columns...)
}

// A selection is an SQL expression and the variable into which it is scanned.
type selection struct {
	expression string
	into       any
}

func unzip(selections []selection) (list string, columns []any) {
	var expressions []string
	for _, s := range selections {
		expressions, columns = append(expressions, s.expression), append(columns, s.into)
	}
	return strings.Join(expressions, ", "), columns
}
