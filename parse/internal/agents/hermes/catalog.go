package hermes

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

// The tables that are read.
const (
	tableSessions = "sessions"
	tableMessages = "messages"
	tableUsage    = "session_model_usage"
)

func readSchema(db *sqlite.Snapshot) (sqlite.Schema, error) {
	return db.Schema(tableSessions, tableMessages, tableUsage, "schema_version")
}

func holdsSessions(tables sqlite.Schema) bool {
	return tables["schema_version"] != nil && tables.Has(tableMessages, "session_id") &&
		(tables.Has(tableSessions, "billing_provider") || tables.Has(tableSessions, "model_config"))
}

// A row is one of the sessions table. A compaction may end a row and go on in a new one, so a session
// is a chain of rows.
type row struct {
	id, parent, config, endReason string
	source, title, cwd, branch    string
	started, ended                float64
	// main is the counters of the main loop, and byModel the rows of the usage table.
	main    counters
	byModel []counters
	// lastMessage is the time of the newest message, and messages changes whenever they do.
	lastMessage float64
	messages    string
}

// A relation is what a row is to its parent.
type relation uint8

const (
	unrelated relation = iota
	subagent
	fork
	continuation
)

// A catalog is a database's rows by id.
type catalog map[string]*row

// relationOf returns what a row is to its parent, and that parent's id.
func (c catalog) relationOf(r *row) (relation, string) {
	marked := func(key string) string { return jsonl.NewCursor([]byte(r.config)).Field(key).String().String() }
	var parent row
	if c[r.parent] != nil {
		parent = *c[r.parent]
	}
	// A continuation inherits the marks of the row before it, which then name some other row than its parent.
	inherited := func(from string) bool { return from != r.parent && parent.endReason == "compression" }
	switch delegator, source, reset := marked("_delegate_from"), marked("_branched_from"), marked("_reset_from"); {
	case delegator != "" && !inherited(delegator):
		return subagent, cmp.Or(r.parent, delegator)
	case source != "" && !inherited(source) || parent.endReason == "branched":
		return fork, cmp.Or(r.parent, source)
	case reset != "" && !inherited(reset) || r.parent == "":
		return unrelated, ""
	case parent.endReason == "compression":
		return continuation, r.parent
	default:
		return subagent, r.parent
	}
}

// chains returns the rows of each session in order, by the id of its first, and that id for every row.
func (c catalog) chains() (chains map[string][]*row, firstOf map[string]string) {
	chains, firstOf = map[string][]*row{}, map[string]string{}
	byStart := func(a, b *row) int { return cmp.Or(cmp.Compare(a.started, b.started), cmp.Compare(a.id, b.id)) }
	for _, r := range slices.SortedFunc(maps.Values(c), byStart) {
		first := r.id
		if kind, parent := c.relationOf(r); kind == continuation {
			first = cmp.Or(firstOf[parent], first)
		}
		chains[first], firstOf[r.id] = append(chains[first], r), first
	}
	return chains, firstOf
}

// A database is one snapshot, with its sessions.
type database struct {
	db      *sqlite.Snapshot
	tables  sqlite.Schema
	src     format.Source
	tools   arguments.Buckets
	rows    catalog
	chains  map[string][]*row
	firstOf map[string]string
}

func listSessions(db *sqlite.Snapshot, src format.Source, tools arguments.Buckets) ([]sqlite.Part, error) {
	tables, err := readSchema(db)
	if err != nil || !holdsSessions(tables) {
		return nil, err
	}
	d := &database{db: db, tables: tables, src: src, tools: tools, rows: catalog{}}
	if err := cmp.Or(d.readRows(), d.readUsage(), d.countMessages()); err != nil {
		return nil, err
	}
	d.chains, d.firstOf = d.rows.chains()
	var parts []sqlite.Part
	for _, id := range slices.Sorted(maps.Keys(d.chains)) {
		kind, parent := d.rows.relationOf(d.rows[id])
		state := fmt.Append(nil, kind, d.firstOf[parent])
		for _, r := range d.chains[id] {
			state = fmt.Append(state, *r)
		}
		read := func(into *transcript.Transcript) error { return d.readSession(id, into) }
		parts = append(parts, sqlite.Part{Name: id, Token: fmt.Sprint(transcript.KeyOf(state)), Read: read})
	}
	return parts, nil
}

func (d *database) readRows() error {
	var r row
	text := func(column string, into *string) sqlite.Column {
		return sqlite.Column{Expression: d.tables.Text(tableSessions, column), Into: into}
	}
	columns := append(d.counterColumns(tableSessions, &r.main),
		text("id", &r.id), text("parent_session_id", &r.parent), text("model_config", &r.config), text("end_reason", &r.endReason),
		text("source", &r.source), text("title", &r.title), text("cwd", &r.cwd), text("git_branch", &r.branch),
		sqlite.Column{Expression: d.tables.Real(tableSessions, "started_at"), Into: &r.started},
		sqlite.Column{Expression: d.tables.Real(tableSessions, "ended_at"), Into: &r.ended})
	return d.db.Select(columns, sqlite.Ask(tableSessions), func() error {
		d.rows[r.id] = new(r)
		return nil
	})
}

// countMessages notes what shows a change to each row's messages. An index answers it without their texts.
func (d *database) countMessages() error {
	var (
		id, state string
		last      float64
	)
	selection := "SELECT session_id, count(*) || ' ' || max(rowid), coalesce(CAST(max(timestamp) AS REAL), 0) FROM messages WHERE session_id NOT NULL GROUP BY 1"
	return d.db.Each(sqlite.Ask(selection), func() error {
		if r := d.rows[id]; r != nil {
			r.messages, r.lastMessage = state, last
		}
		return nil
	}, &id, &state, &last)
}

func timeOf(seconds float64) transcript.Time { return format.TimeOfMillis(math.Round(seconds * 1000)) }
