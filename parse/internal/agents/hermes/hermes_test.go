package hermes

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

const (
	chat       = "20260601_100130_98c82d"
	compressed = "20260601_100310_49a3fe"
	continued  = "20260601_100640_c4d68a"
	delegated  = "20260601_100448_fe74da"
)

// readAfter reads the case's database after some SQL has been run on a copy.
func readAfter(t *testing.T, statements string, args ...any) formattest.Stored {
	t.Helper()
	path := formattest.CopyDatabase(t, "hermes-state", ".hermes/state.db", "copy.db")
	formattest.Execute(t, path, statements, args...)
	return formattest.ReadDatabase(t, Agent(), path)
}

func counts(t *transcript.Thread) string {
	return fmt.Sprintf("%d turns, %d tools, %d compactions", len(t.Turns), len(t.Tools), len(t.Compactions))
}

// copyMessages repeats the messages of the compressed row in another row, at a later time.
func copyMessages(into string) string {
	return `INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, timestamp)
		SELECT '` + into + `', role, content, tool_call_id, tool_calls, 1780309000 FROM messages WHERE session_id = '` + compressed + `';`
}

func TestParentsHaveFourMeanings(t *testing.T) {
	for _, tc := range []struct {
		config, parentEnd string
		want              relation
	}{
		{`{"_delegate_from":"p"}`, "compression", subagent},
		{`{"_branched_from":"p"}`, "compression", fork},
		{"", "branched", fork},
		{`{"_reset_from":"p"}`, "compression", unrelated},
		{"", "compression", continuation},
		{`{"_delegate_from":"above"}`, "compression", continuation},
		{"", "", subagent},
	} {
		got, _ := catalog{"p": {endReason: tc.parentEnd}}.relationOf(&row{parent: "p", config: tc.config})
		formattest.Equal(t, tc.config+tc.parentEnd, got, tc.want)
	}
}

func TestAContinuationIsTheSameSessionAndItsCopiesCountOnce(t *testing.T) {
	threads := readAfter(t, "DELETE FROM messages WHERE id = 17;"+copyMessages(continued)+
		"INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, 'user', 'Check it.', 1780309001)", continued).Threads
	formattest.Equal(t, "sessions", len(threads), 3)
	formattest.Equal(t, "with a prompt typed again", counts(threads[compressed]), "3 turns, 2 tools, 1 compactions")
	formattest.Equal(t, "parent", threads[delegated].Parent, compressed)
}

func TestAForkRepeatsNothing(t *testing.T) {
	threads := readAfter(t, `INSERT INTO sessions (id, source, model_config, parent_session_id, started_at) VALUES ('f', 'cli', ?, ?, 1780309000);`+
		copyMessages("f")+"INSERT INTO messages (session_id, role, content, timestamp) VALUES ('f', 'user', 'Try again.', 1780309001)",
		`{"_branched_from":"`+compressed+`"}`, compressed).Threads
	formattest.Equal(t, "fork", counts(threads["f"])+" from "+threads["f"].ForkedFrom, "1 turns, 0 tools, 0 compactions from "+compressed)
}

func TestGrowingCountersKeepTheirKeyAndChangeOnlyTheirSession(t *testing.T) {
	before := readAfter(t, "DROP TABLE session_model_usage")
	after := readAfter(t, "UPDATE sessions SET output_tokens = output_tokens + 5, model = 'other' WHERE id = ?", chat)
	formattest.Equal(t, "key", after.Threads[chat].Calls[0].Key, before.Threads[chat].Calls[0].Key)
	formattest.Equal(t, "what the usage table lacks", after.Threads[chat].Calls[1].Usage, transcript.Usage{Input: 9 - 4, Output: 235 - 90, CacheWrite5m: 13010 - 210})
	same := readAfter(t, "SELECT 1")
	formattest.Equal(t, "changed", []bool{same.Tokens[chat] != after.Tokens[chat], same.Tokens[compressed] != after.Tokens[compressed]}, []bool{true, false})
}

func TestAnIDHoldsNoPathOfAModel(t *testing.T) {
	thread := readAfter(t, "UPDATE session_model_usage SET model = '/home/dev/models/q.gguf' WHERE task = 'title_generation'").Threads[compressed]
	var ids []string
	for _, call := range thread.Calls {
		if call.Purpose == transcript.PurposeTitle {
			ids = append(ids, thread.IDs.Get(call.ID))
		}
	}
	formattest.Equal(t, "ids", ids, []string{compressed + "/usage/q.gguf/title_generation"})
}

func TestAnExitCodeFailsACommandAndBadValuesAreWarnedOf(t *testing.T) {
	got := readAfter(t, `UPDATE messages SET content = '{"output":"","exit_code":1}' WHERE id = 10;
		UPDATE messages SET tool_calls = '[{' WHERE id = 14; UPDATE session_model_usage SET output_tokens = -1 WHERE task = 'compression'`)
	formattest.Equal(t, "flags", got.Threads[delegated].Tools[0].Flags, transcript.Answered|transcript.Failed)
	formattest.Equal(t, "problems", len(got.Problems), 2)
}

func TestFoldersAndSecrets(t *testing.T) {
	top := t.TempDir()
	if err := os.MkdirAll(filepath.Join(top, ".hermes", "profiles", "ops"), 0o700); err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, dir := range []string{".hermes", ".hermes/profiles/ops", "AppData/Local/hermes"} {
		want = append(want, filepath.Join(top, dir, databaseName))
	}
	formattest.Equal(t, "roots", roots(format.Home{Dir: top, OS: "windows", Getenv: func(string) string { return "" }}), want)
	for file, want := range map[string]bool{
		"auth.json": true, "hermes-agent": true, "profiles/ops/auth.json": true, "state.db": false, "profiles/ops": false, "profiles/ops/state.db": false,
		"profiles/ops/home/.claude/projects/p": false,
	} {
		formattest.Equal(t, file, ignores("/h/.hermes/"+file), want)
	}
}

func FuzzMessage(f *testing.F) {
	f.Add("assistant", "\x00json:[{\"text\":\"a\"}]", `[{"id":"call_65e6183f","function":{"name":"todo","arguments":"{\"todos\":[]}"}}]`)
	f.Add("tool", `{"success":false}`, "")
	f.Fuzz(func(t *testing.T, role, content, calls string) {
		readAfter(t, "UPDATE messages SET role = ?, content = ?, tool_calls = ? WHERE id % 3 = 0", role, content, calls)
	})
}
