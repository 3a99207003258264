package openclaw

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

// The tables that are read. The others are never opened, and some hold keys.
const (
	tableEvents   = "transcript_events"
	tableWindows  = "session_windows"
	tableNodes    = "session_nodes"
	tableArchives = "session_transcript_archives"
	tableCold     = "session_transcript_cold_archives"
	tableMeta     = "schema_meta"
)

func readSchema(db *sqlite.Snapshot) (sqlite.Schema, error) {
	return db.Schema(tableEvents, tableWindows, tableNodes, tableArchives, tableCold, tableMeta)
}

func holdsSessions(tables sqlite.Schema) bool { return tables.Has(tableEvents, "event_json") }

// A session is what the database says of one beside its entries. A key names a conversation, such as
// a chat, which gets a new session at each reset.
type session struct {
	key, spawnedBy, forkedFrom string
	label, displayName         string
	created, updated           int64
	// version is the client's, if the session began under the release that last wrote the database.
	version string
}

// A database is one snapshot, with its sessions by id.
type database struct {
	db       *sqlite.Snapshot
	tables   sqlite.Schema
	src      format.Source
	records  format.Records
	sessions map[string]session
	// byKey has the ids of each key's sessions, the oldest first.
	byKey map[string][]string
}

func storeOf(records format.Records) sqlite.Store {
	return func(db *sqlite.Snapshot, src format.Source) ([]sqlite.Part, error) {
		tables, err := readSchema(db)
		if err != nil || !holdsSessions(tables) {
			return nil, err
		}
		d := &database{db: db, tables: tables, src: src, records: records, sessions: map[string]session{}, byKey: map[string][]string{}}
		if err := d.readSessions(); err != nil {
			return nil, err
		}
		live, liveErr := d.liveParts()
		ended, endedErr := d.archiveParts(tableArchives)
		cold, coldErr := d.archiveParts(tableCold)
		return slices.Concat(live, ended, cold), cmp.Or(liveErr, endedErr, coldErr)
	}
}

func (d *database) readSessions() error {
	var (
		id string
		s  session
	)
	add := func() error {
		if _, known := d.sessions[id]; !known {
			d.sessions[id], d.byKey[s.key] = s, append(d.byKey[s.key], id)
		}
		return nil
	}
	if d.tables.Has(tableWindows, "session_key") {
		if err := d.db.Select(d.windowColumns(&id, &s), sqlite.Ask(tableWindows+" w ORDER BY 2"), add); err != nil {
			return err
		}
	}
	if !d.tables.Has(tableArchives, "session_key") {
		return nil
	}
	// Of a deleted session only the key is left.
	s = session{}
	return d.db.Each(sqlite.Ask("SELECT session_id, session_key FROM "+tableArchives), add, &id, &s.key)
}

func (d *database) windowColumns(id *string, s *session) []sqlite.Column {
	// ofRow selects a column from the row of another table that meets a condition.
	ofRow := func(table, column, condition string) string {
		if !d.tables.Has(table, column) {
			return "''"
		}
		return fmt.Sprintf("coalesce((SELECT %s FROM %s WHERE %s), '')", column, table, condition)
	}
	const sameKey = "session_key = w.session_key"
	version := "''"
	if d.tables.Has(tableMeta, "updated_at") && d.tables.Has(tableWindows, "created_at") {
		version = ofRow(tableMeta, "app_version", "updated_at <= w.created_at")
	}
	return []sqlite.Column{
		{Expression: "session_id", Into: id},
		{Expression: d.tables.Integer(tableWindows, "created_at"), Into: &s.created},
		{Expression: d.tables.Integer(tableWindows, "transcript_updated_at"), Into: &s.updated},
		{Expression: d.tables.Text(tableWindows, "session_key"), Into: &s.key},
		{Expression: d.tables.Text(tableWindows, "spawned_by"), Into: &s.spawnedBy},
		{Expression: ofRow(tableNodes, "label", sameKey), Into: &s.label},
		{Expression: ofRow(tableNodes, "display_name", sameKey), Into: &s.displayName},
		{Expression: ofRow(tableNodes, "fork_source_session_id", sameKey), Into: &s.forkedFrom},
		{Expression: version, Into: &s.version},
	}
}

// parentOf returns the session that the key of a subagent's parent had when the subagent began, or "".
func (d *database) parentOf(child session) string {
	for _, id := range slices.Backward(d.byKey[child.spawnedBy]) {
		if created := d.sessions[id].created; child.spawnedBy != "" && created != 0 && created <= child.created {
			return id
		}
	}
	return ""
}

func (d *database) liveParts() ([]sqlite.Part, error) {
	var id, state string
	states := map[string]string{}
	note := func() error {
		states[id] = state
		return nil
	}
	const counts = "SELECT session_id, count(*) || ' ' || total(seq) FROM " + tableEvents + " WHERE session_id NOT NULL GROUP BY 1"
	err := d.db.Each(sqlite.Ask(counts), note, &id, &state)
	var parts []sqlite.Part
	for _, id := range slices.Sorted(maps.Keys(states)) {
		parts = append(parts, d.part(id, id, states[id], func(r *entryReader) error { return d.readEvents(id, r) }))
	}
	return parts, err
}

// archiveParts lists the sessions that a table keeps whole, each in one value.
func (d *database) archiveParts(table string) ([]sqlite.Part, error) {
	if !d.tables.Has(table, "archive_blob") {
		return nil, nil
	}
	var (
		parts                []sqlite.Part
		id, generation, size string
	)
	add := func() error {
		selection := sqlite.Ask("SELECT archive_blob FROM "+table+" WHERE session_id = ? AND "+d.tables.Text(table, "generation")+" = ?", id, generation)
		parts = append(parts, d.part(id+"/"+table+"/"+generation, id, size, func(r *entryReader) error { return d.readArchive(selection, r) }))
		return nil
	}
	list := "SELECT session_id, " + d.tables.Text(table, "generation") + ", length(archive_blob) FROM " + table + " WHERE archive_blob NOT NULL"
	err := d.db.Each(sqlite.Ask(list), add, &id, &generation, &size)
	return parts, err
}

// part makes the part of a session whose entries fill gives to a reader. state changes whenever they do.
func (d *database) part(name, id, state string, fill func(*entryReader) error) sqlite.Part {
	s := d.sessions[id]
	read := func(into *transcript.Transcript) error {
		r, err := newEntryReader(d.records, d.src, id, into)
		if err != nil {
			return err
		}
		if err := cmp.Or(fill(r), r.close()); err != nil || len(into.Threads) == 0 {
			return err
		}
		d.describe(into.Threads[0], s)
		return nil
	}
	return sqlite.Part{Name: name, Token: fmt.Sprint(transcript.KeyOf(fmt.Append(nil, state, s))), Read: read}
}

func (d *database) describe(t *transcript.Thread, s session) {
	if title := cmp.Or(s.label, s.displayName); title != "" {
		t.Title, t.Named = format.AddExcerpt(t, []byte(title), format.SummaryLength), s.label != ""
	}
	t.ForkedFrom = cmp.Or(t.ForkedFrom, s.forkedFrom)
	t.Forked = t.ForkedFrom != ""
	if s.spawnedBy != "" || strings.Contains(s.key, ":subagent:") {
		t.Subagent, t.Parent, t.Task = true, d.parentOf(s), transcript.KeyOf([]byte(s.key))
	}
	for i := range t.Settings {
		t.Settings[i].Version = s.version
	}
}
