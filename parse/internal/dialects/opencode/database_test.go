package opencode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

// newCall is SQL that adds a call of 1,000 input tokens to the fork of opencode-v1-fork.
func newCall(id int) string {
	return fmt.Sprintf(`INSERT INTO message VALUES ('msg_z%d', '%s', 1798196400000, 1798196400000,`+
		` '{"role":"assistant","modelID":"m","time":{"created":1798196400000},"tokens":{"input":1000}}')`, id, forkV1)
}

func TestADatabaseRereadsOnlyTheSessionThatChanged(t *testing.T) {
	db := follower{path: databaseOf(t, "opencode-v1-fork")}
	equal(t, "at first", len(db.changed(t)), 3)
	equal(t, "unchanged", db.changed(t), nil)
	for _, change := range []string{
		newCall(1),
		`UPDATE message SET time_updated = time_updated + 1 WHERE id = 'msg_z1'`,
		`INSERT INTO part VALUES ('prt_z', 'msg_z1', '` + forkV1 + `', 0, 0, '{"type":"text"}')`,
		`UPDATE part SET time_updated = 1 WHERE id = 'prt_z'`,
		`UPDATE session SET title = 'New' WHERE id = '` + forkV1 + `'`,
		`INSERT INTO event VALUES ('evt_z', '` + forkV1 + `', 999, 'session.viewed.1', '{}')`,
		`DELETE FROM message WHERE id = 'msg_z1'`,
	} {
		execute(t, db.path, change)
		equal(t, change, db.changed(t), []string{forkV1})
	}
}

func TestABadRowLosesOnlyItself(t *testing.T) {
	path := databaseOf(t, "opencode-v1-fork",
		strings.Replace(newCall(1), `1000}}`, `1000`, 1), strings.Replace(newCall(2), `1000}}`, `100000000001}}`, 1),
		`INSERT INTO event VALUES ('evt_z', '`+forkV1+`', 999, 'message.updated.1', 'secret')`)
	threads, problems := readStore(t, path)
	equal(t, "totals", totalsOf(threads), formattest.Expect[expectation](t, "opencode-v1-fork").Totals)
	var messages []string
	for _, problem := range problems {
		messages = append(messages, strings.Replace(problem.Message, ", session "+forkV1, "", 1))
	}
	equal(t, "problems", messages, []string{
		"table event: not valid JSON", "table message: not valid JSON", "table message: a token count is above the limit of 100 billion",
	})
}

func TestContentKeptInRowsOfItsOwn(t *testing.T) {
	path := databaseOf(t, "opencode-v2-mixed",
		`INSERT INTO session_part SELECT m.id, session_id, c.key, c.value ->> 'type', c.value ->> 'id', 0, 0, c.value
			FROM session_message m, json_each(m.data, '$.content') c`,
		`UPDATE session_message SET data = json_replace(data, '$.content', json('[]'))`)
	threads := readClean(t, path)
	equal(t, "totals", totalsOf(threads), formattest.Expect[expectation](t, "opencode-v2-mixed").Totals)
	equal(t, "errors", len(threadOf(t, threads, sourceV2).Errors), 1)
}

func TestAnEventSuppliesTheUsageThatACompactionLacks(t *testing.T) {
	path := databaseOf(t, "opencode-v2-event-table",
		`UPDATE session_message SET data = json_remove(data, '$.tokens', '$.cost') WHERE type = 'compaction'`,
		`UPDATE event SET data = json_remove(data, '$.tokens', '$.cost') WHERE type = 'session.compaction.ended.1'`)
	equal(t, "calls", logged(readClean(t, path)), billed("opencode-v2-event-table"))
}

func TestTheTablesOfSecretsAreNeverRead(t *testing.T) {
	var statements []string
	for _, table := range []string{"account", "control_account", "credential", "session_share"} {
		// Any query of a view of nothing fails, even one for its columns.
		statements = append(statements, "DROP TABLE IF EXISTS "+table, "CREATE VIEW "+table+" AS SELECT * FROM nothing_at_all")
	}
	threads := readClean(t, databaseOf(t, "opencode-upgraded", statements...))
	equal(t, "totals", totalsOf(threads), formattest.Expect[expectation](t, "opencode-upgraded").Totals)
}

func TestADatabaseIsToldByItsTables(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	const odd = "/a copy #1 100% é.sqlite"
	check(t, os.Rename(databaseOf(t, "opencode-v1-next"), dir+odd))
	equal(t, "totals", totalsOf(readClean(t, dir+odd)), formattest.Expect[expectation](t, "opencode-v1-next").Totals)

	execute(t, dir+"/chat.db", "CREATE TABLE message (id, text)", "CREATE TABLE session (id)")
	if _, err := (&follower{path: dir + "/chat.db"}).read(t); err == nil {
		t.Error("another program's database was recognised")
	}
}

func TestADamagedDatabaseIsAnError(t *testing.T) {
	path := databaseOf(t, "opencode-v1-fork")
	check(t, os.Truncate(path, must(os.Stat(path)).Size()/2))
	if _, err := (&follower{path: path}).read(t); err == nil {
		t.Error("half a database gave no error")
	}
}

// bulkDatabase writes sessions of one prompt and so many calls, each with a tool result of 1 KB.
func bulkDatabase(b *testing.B, sessions, calls int) string {
	const numbers = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d) "
	return databaseOf(b, "opencode-v1-fork", "DELETE FROM event; DELETE FROM part; DELETE FROM message; DELETE FROM session",
		fmt.Sprintf(numbers, sessions)+`INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
			SELECT 'ses_' || i, '', '', '/work', 'Bulk', '1.19.5', 1798196000000, 0 FROM n`,
		fmt.Sprintf(numbers, calls)+`INSERT INTO message SELECT printf('msg_%s_%06d', s.id, i), s.id, 1798196000000 + i, 0,
			json_object('role', 'assistant', 'modelID', 'claude-sonnet-4-5', 'finish', 'tool-calls', 'cost', 0.01,
				'tokens', json_object('input', 3, 'output', 40, 'cache', json_object('read', 9000 + i, 'write', 300)))
			FROM session s CROSS JOIN n`,
		`WITH p(n, data) AS (VALUES (1, '{"type":"step-start"}'), (3, '{"type":"step-finish","tokens":{"input":3,"output":40}}'),
			(2, json_object('type', 'tool', 'tool', 'read', 'callID', 'call_0', 'state', json_object('status', 'completed',
				'input', json_object('filePath', '/work/main.go'), 'output', printf('%.1000c', 'x')))))
			INSERT INTO part SELECT m.id || n, m.id, session_id, 0, 0, p.data FROM message m CROSS JOIN p`)
}

// BenchmarkDatabase reads 100,000 calls, spread over many sessions and all in one.
func BenchmarkDatabase(b *testing.B) {
	const calls = 100_000
	for _, sessions := range []int{1000, 1} {
		path := bulkDatabase(b, sessions, calls/sessions)
		b.Run(fmt.Sprint("whole/sessions=", sessions), func(b *testing.B) {
			var parts []*transcript.Transcript
			for b.Loop() {
				parts = must((&follower{path: path}).read(b))
			}
			equal(b, "calls", len(parts)*len(parts[0].Threads[0].Calls), calls)
		})
		b.Run(fmt.Sprint("tokens/sessions=", sessions), func(b *testing.B) {
			db := follower{path: path}
			db.changed(b)
			for b.Loop() {
				equal(b, "changed", db.changed(b), nil)
			}
		})
	}
}
