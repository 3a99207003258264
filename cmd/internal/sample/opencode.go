package sample

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// The tables of opencode 1.x, less the columns that say nothing about cost.
const opencodeSchema = `
PRAGMA journal_mode = WAL;
CREATE TABLE project (id text PRIMARY KEY, worktree text NOT NULL);
CREATE TABLE session (id text PRIMARY KEY, project_id text NOT NULL, parent_id text, directory text NOT NULL,
	title text NOT NULL, version text NOT NULL, revert text, time_created integer NOT NULL, time_updated integer NOT NULL);
CREATE TABLE message (id text PRIMARY KEY, session_id text NOT NULL,
	time_created integer NOT NULL, time_updated integer NOT NULL, data text NOT NULL);
CREATE TABLE part (id text PRIMARY KEY, message_id text NOT NULL, session_id text NOT NULL,
	time_created integer NOT NULL, time_updated integer NOT NULL, data text NOT NULL);
CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX part_message_id_id_idx ON part (message_id, id);
CREATE INDEX part_session_idx ON part (session_id);`

// A Database is opencode's database in a home folder.
type Database struct {
	home *home
	path string
	// latest is the session that Grow adds to.
	latest *opencode
}

// NewDatabase writes a database of at least that many calls under dir.
func NewDatabase(dir string, calls int) (*Database, error) {
	h := newHome(nil)
	d := &Database{home: h, path: filepath.Join(dir, ".local", "share", "opencode", "opencode.db")}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o755); err != nil {
		return nil, err
	}
	return d, d.transact(opencodeSchema, func(tx *sql.Tx) {
		for start := bulkStart(); d.latest == nil || h.bill.Calls < calls && h.err == nil; start = start.Add(time.Hour) {
			s, turns := h.newSession(sonnet, start), h.between(1, 10)
			s.turns = h.improvise(s.project, false, func(turn int) bool { return turn == turns })
			d.latest = h.recordOpencode(tx, &s)
		}
	})
}

// Totals returns the bill so far.
func (d *Database) Totals() Totals { return d.home.bill.Totals }

// Grow adds a prompt and its answer to the latest session.
func (d *Database) Grow() error {
	return d.transact("", func(tx *sql.Tx) {
		d.latest.tx = tx
		d.home.bill.Turns++
		d.latest.play(d.latest, turn{pause: time.Minute, prompt: "Is that all?", reply: "Yes."})
	})
}

func (d *Database) transact(setup string, write func(*sql.Tx)) (err error) {
	db, err := sql.Open("sqlite", d.path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.Exec(setup); err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	write(tx)
	return errors.Join(d.home.err, tx.Commit())
}

// opencode records a conversation as opencode does.
type opencode struct {
	conversation
	tx                  *sql.Tx
	sessionID, promptID string
	// rows counts the rows so far. It goes into each id, so that ids sort by age as opencode's do.
	rows int
}

func (h *home) recordOpencode(tx *sql.Tx, s *session) *opencode {
	h.bill.Sessions++
	c := &opencode{tx: tx, sessionID: h.id("ses_")}
	c.conversation = conversation{home: h, session: s, now: s.start, meter: meter{model: s.model, lifetime: 5 * time.Minute, size: 9500}}
	c.exec(`INSERT OR IGNORE INTO project VALUES (?, ?)`, s.project.name, s.project.dir())
	c.exec(`INSERT INTO session VALUES (?1, ?2, NULL, ?3, ?4, '1.19.5', NULL, ?5, ?5)`, c.sessionID, s.project.name, s.project.dir(), s.title, c.now.UnixMilli())
	c.playSession(c)
	return c
}

func (c *opencode) exec(statement string, args ...any) {
	if c.err == nil {
		_, c.err = c.tx.Exec(statement, args...)
	}
}

func (c *opencode) rowID(prefix string) string {
	c.rows++
	return fmt.Sprintf("%s%012x%06d%s", prefix, c.now.UnixMilli(), c.rows, c.letters(base62, 8))
}

// message adds a message and its parts, and returns its id.
func (c *opencode) message(data string, parts ...string) string {
	id, now := c.rowID("msg_"), c.now.UnixMilli()
	c.exec(`INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)`, id, c.sessionID, now, data)
	for _, part := range parts {
		c.exec(`INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?4, ?5)`, c.rowID("prt_"), id, c.sessionID, now, part)
	}
	return id
}

func textPart(text string) string { return fmt.Sprintf(`{"type":"text","text":%s}`, quote(text)) }

func (c *opencode) prompt(text string) {
	c.promptID = c.message(fmt.Sprintf(`{"role":"user","time":{"created":%d},"agent":"build"}`, c.now.UnixMilli()), textPart(text))
	c.arrive(len(text))
}

func (c *opencode) answer(text string) {
	c.reply("stop", len(text), textPart(text))
	c.exec(`UPDATE session SET time_updated = ? WHERE id = ?`, c.now.UnixMilli(), c.sessionID)
}

// reply makes a call. Its output count leaves out reasoning, and its last part repeats the usage.
func (c *opencode) reply(finish string, bytes int, part string) {
	start := c.now
	used := c.call(bytes, c.think())
	tokens := fmt.Sprintf(`{"total":%d,"input":%d,"output":%d,"reasoning":%d,"cache":{"write":%d,"read":%d}}`,
		used.prompt()+used.Output, used.Input, used.Output-used.Reasoning, used.Reasoning, used.CacheWrite5m, used.CacheRead)
	c.message(fmt.Sprintf(`{"parentID":%q,"role":"assistant","agent":"build","tokens":%s,"modelID":%q,"providerID":"anthropic",`+
		`"time":{"created":%d,"completed":%d},"finish":%q}`, c.promptID, tokens, c.model, start.UnixMilli(), c.now.UnixMilli(), finish),
		`{"type":"step-start"}`, part, fmt.Sprintf(`{"type":"step-finish","reason":%q,"tokens":%s}`, finish, tokens))
}

func (c *opencode) step(s step) {
	tool, argument := "bash", "command"
	switch s.action {
	case read:
		tool, argument = "read", "filePath"
	case edit:
		tool, argument = "edit", "filePath"
	case search:
		tool, argument = "grep", "pattern"
	}
	status, field := "completed", "output"
	if s.failed {
		status, field = "error", "error"
	}
	input, result := fmt.Sprintf(`{%q:%s}`, argument, quote(s.subject)), c.result(s)
	c.reply("tool-calls", len(input), fmt.Sprintf(`{"type":"tool","tool":%q,"callID":%q,"state":{"status":%q,"input":%s,%q:%s,"time":{"start":%d,"end":%d}}}`,
		tool, c.id("toolu_01"), status, input, field, quote(result), c.now.UnixMilli(), c.now.Add(s.took).UnixMilli()))
	c.now = c.now.Add(s.took)
	c.arrive(len(result))
}
