package opencode

import (
	"cmp"
	"database/sql"
	"math"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

// A rowReader reads one session. It streams the stored messages, and holds only the few that
// survive in events alone.
type rowReader struct {
	db     *sqlite.Snapshot
	tables sqlite.Schema
	entry  *entry
	out    *transcript.Transcript

	assembler *assembler
	events    replay
	// merged is how many of the events' messages have gone to the assembler.
	merged int
}

func (r *rowReader) read(from reading) error {
	thread := &transcript.Thread{Subagent: r.entry.session.Parent != ""}
	r.events.Session.ID = r.entry.session.ID
	r.events.attach(thread, from)
	if err := r.readEvents(); err != nil {
		return err
	}
	if r.entry.session.Created == 0 && r.events.Session.Created != 0 {
		r.entry.session = r.events.Session
	}
	if err := r.findBase(); err != nil {
		return err
	}
	r.assembler = newAssembler(thread, &r.entry.session, from)
	if err := cmp.Or(r.readV1(), r.readV2()); err != nil {
		return err
	}
	r.mergeEvents(math.MaxInt64)
	r.assembler.finish()
	r.out.Threads = []*transcript.Thread{thread}
	return nil
}

func (r *rowReader) has(table string) bool { return slices.Contains(r.entry.tables, table) }

// each visits the session's rows of a table, which the query selects given the session's id.
func (r *rowReader) each(table, selection string, visit func() error, columns ...any) error {
	if !r.has(table) {
		return nil
	}
	return r.db.Each(sqlite.Ask(selection, r.entry.session.ID), visit, columns...)
}

// skips warns of a row that could not be decoded, and reports whether there was one.
func (r *rowReader) skips(table string, err error) bool {
	if err != nil {
		r.out.Warn(badRecord, "table "+table+", session "+r.entry.session.ID+": "+err.Error(), 0)
	}
	return err != nil
}

func (r *rowReader) readV1() error {
	var (
		id, partID sql.NullString
		created    moment
		data, part sql.RawBytes
	)
	selection := "SELECT id, " + r.tables.Integer(tableMessageV1, "time_created") +
		", data FROM message WHERE session_id = ? ORDER BY time_created, id"
	return r.each(tableMessageV1, selection, func() error {
		m, err := decodeV1(id.String, data)
		if r.skips(tableMessageV1, err) {
			return nil
		}
		if r.has(tablePartV1) {
			err = r.db.Each(sqlite.Ask("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", id.String), func() error {
				r.skips(tablePartV1, m.decodePart(partID.String, part))
				return nil
			}, &partID, &part)
		}
		r.add(m, created)
		return err
	}, &id, &created, &data)
}

// readV2 passes over the messages that were copied from 1.x. A copy has lost the usage of a
// compaction, and the total that tells whether output includes reasoning.
func (r *rowReader) readV2() error {
	var (
		id, kind sql.NullString
		created  moment
		data     sql.RawBytes
	)
	selection := "SELECT id, type, " + r.tables.Integer(tableMessageV2, "time_created") +
		", data FROM session_message m WHERE session_id = ?"
	if r.has(tableMessageV1) {
		selection += " AND NOT EXISTS (SELECT 1 FROM message WHERE message.id = m.id)"
	}
	if r.tables.Has(tableMessageV2, "seq") {
		selection += " ORDER BY seq"
	} else {
		selection += " ORDER BY time_created, id"
	}
	return r.each(tableMessageV2, selection, func() error {
		m, err := decodeV2(id.String, kind.String, data)
		if r.skips(tableMessageV2, err) {
			return nil
		}
		if m.Role == roleAssistant && r.has(tablePartV2) {
			err = r.readContent(m)
		}
		r.add(m, created)
		return err
	}, &id, &kind, &created, &data)
}

// readContent replaces a message's content with its rows of session_part, if it has any.
func (r *rowReader) readContent(m *message) error {
	var (
		kind, callID sql.NullString
		data         sql.RawBytes
		rows         message
	)
	const selection = "SELECT type, call_id, data FROM session_part WHERE session_id = ? AND message_id = ? ORDER BY ordinal"
	err := r.db.Each(sqlite.Ask(selection, r.entry.session.ID, m.ID.Value), func() error {
		content := contentV2{Type: kind.String, ID: callID.String}
		if !r.skips(tablePartV2, format.Unmarshal(data, &content)) {
			rows.addContent(&content)
		}
		return nil
	}, &kind, &callID, &data)
	if len(rows.Items) > 0 {
		m.Items = slices.Concat(rows.Items, slices.DeleteFunc(m.Items, func(it item) bool { return it.Kind != itemError }))
	}
	return err
}

// readEvents replays the event table, which keeps what the others do not: undone turns, retries,
// and the usage of titles.
func (r *rowReader) readEvents() error {
	if !r.has(tableEvent) {
		return nil
	}
	var (
		id, kind sql.NullString
		created  moment
		data     sql.RawBytes
	)
	stored := map[transcript.Key]bool{}
	for _, table := range []string{tableMessageV1, tableMessageV2} {
		note := func() error {
			stored[keyOf(id.String)] = true
			return nil
		}
		if err := r.each(table, "SELECT id FROM "+table+" WHERE session_id = ?", note, &id); err != nil {
			return err
		}
	}
	r.events.stored = func(id string) bool { return stored[keyOf(id)] }

	selection := "SELECT id, type, " + r.tables.Integer(tableEvent, "created") + ", data FROM event WHERE aggregate_id = ? ORDER BY seq"
	return r.each(tableEvent, selection, func() error {
		e := event{id: id.String, name: eventName(kind.String), created: created}
		// Snapshots of parts are most of the table, and matter only once a message has gone missing.
		if e.name == "message.part.updated" && len(r.events.Messages) == 0 {
			return nil
		}
		if !r.skips(tableEvent, e.decodeData(data)) && e.name != "" {
			r.events.apply(&e)
		}
		return nil
	}, &id, &kind, &created, &data)
}

// add gives the assembler a stored message, after those from events that came before it.
func (r *rowReader) add(m *message, created moment) {
	m.Created = cmp.Or(m.Created, created.time())
	r.mergeEvents(m.Created)
	// In the earlier schema only an event has the usage of a compaction.
	if replayed := r.events.find(m.ID.Value); replayed != nil && m.Bill.isZero() {
		m.Bill = replayed.Bill
	}
	r.assembler.add(m)
}

func (r *rowReader) mergeEvents(before transcript.Time) {
	for ; r.merged < len(r.events.Messages) && r.events.Messages[r.merged].Created < before; r.merged++ {
		if m := r.events.Messages[r.merged]; !r.events.isStored(m.ID.Value) {
			r.assembler.add(m)
		}
	}
}

// findBase looks for the session that a fork was taken from, which 1.x does not name. It is the one
// that was there first and has a message of the same age as the fork's newest copy.
func (r *rowReader) findBase() error {
	s := &r.entry.session
	var (
		source  string
		created int64
	)
	note := func() error {
		s.Base = transcript.Base{Thread: source, Position: created + 1}
		return nil
	}
	for _, in := range [][2]string{{tableSessionV1, tableMessageV1}, {tableSessionV2, tableMessageV2}} {
		sessions, messages := in[0], in[1]
		if !r.has(messages) || !r.tables.Has(sessions, "time_created") || !r.tables.Has(messages, "time_created") {
			continue
		}
		selection := `WITH copy AS MATERIALIZED (
				SELECT max(time_created) created FROM ` + messages + ` WHERE session_id = ?1 AND time_created < ?2)
			SELECT s.id, CAST(copy.created AS INTEGER) FROM copy CROSS JOIN ` + sessions + ` s CROSS JOIN ` + messages + ` m
			WHERE copy.created NOT NULL AND s.time_created <= copy.created AND m.session_id = s.id AND m.time_created = copy.created
			ORDER BY s.id = ?3 DESC, s.id LIMIT 1`
		if err := r.db.Each(sqlite.Ask(selection, s.ID, int64(s.Created), s.ForkedFrom), note, &source, &created); err != nil {
			return err
		}
	}
	return nil
}
