package openclaw

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/convo/convo/parse/internal/dialects/pi"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const (
	sessions = ".openclaw/agents/main/sessions"
	liveFile = "963d2730-ae03-5cee-94c5-8febfd415f9c.jsonl"

	parentID = "f65b28e0-8588-4c42-a17c-26f76328fb97"
	forkID   = "78b2c5a6-2ee4-4b91-8b94-0804a726ab48"
	childID  = "581c02a0-deb1-4db8-93cd-89e976f62edb"
)

func copyDatabase(t *testing.T) string {
	t.Helper()
	return formattest.CopyDatabase(t, "openclaw-sqlite", ".openclaw/agents/main/agent/"+databaseName, "copy.db")
}

func readLiveFile(tb testing.TB) (path string, data []byte) {
	tb.Helper()
	path = filepath.Join(formattest.CaseDir("openclaw-files"), "home", sessions, liveFile)
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return filepath.ToSlash(path), data
}

func backgroundOf(t *transcript.Thread) (flags []bool) {
	for _, call := range t.Calls {
		flags = append(flags, call.Flags&transcript.Background != 0)
	}
	return flags
}

func TestPrompts(t *testing.T) {
	for text, want := range map[string]pi.Prompt{
		"[Mon 2026-06-01 10:00 UTC] Hello": {Text: "Hello"},
		"Conversation info (untrusted):\n```json\n{}\n```\n\nSender (untrusted):\n```json\n{}\n```\n\n[Tue 2026-06-02 10:00 GMT+2] Run\n```\nls\n```": {Text: "Run\n```\nls\n```"},
		"[Mon 2026-06-01 10:00 UTC] Read HEARTBEAT.md":                                 {Schedule: "heartbeat"},
		"[cron:1 news] Fetch it":                                                       {Schedule: "cron"},
		"[Subagent Context] You are one.\n\n[Subagent Task]: Count.":                   {Text: "Count.", IsTask: true},
		"[Subagent Task]\n\nCount.\n\nBegin. Execute the assigned task to completion.": {Text: "Count.", IsTask: true},
	} {
		formattest.Equal(t, text, readPrompt(text), want)
	}
}

func TestHeartbeatsAreBackgroundWork(t *testing.T) {
	path, data := readLiveFile(t)
	got, err := scan.Bytes(Agent(), format.Source{Path: path}, data)
	if err != nil {
		t.Fatal(err)
	}
	thread := got.Threads[0]
	formattest.Equal(t, "background", backgroundOf(thread), []bool{false, false, true, true})
	formattest.Equal(t, "end of the turn", thread.Turns[0].End, thread.Compactions[0].Time)
	formattest.CheckResuming(t, Agent(), path, data)
}

func TestTheDatabaseLinksSubagentsAndForks(t *testing.T) {
	threads := formattest.ReadDatabase(t, Agent(), copyDatabase(t)).Threads
	parent, child := threads[parentID], threads[childID]
	spawn := parent.Spawns[0]
	formattest.Equal(t, "links", []string{child.Parent, threads[forkID].ForkedFrom}, []string{parentID, parentID})
	formattest.Equal(t, "key", transcript.KeyOf([]byte(spawn.Thread)), child.Task)
	formattest.Equal(t, "wrapped tool", parent.Kinds[parent.Tools[spawn.Tool].Kind].Name, "sessions_spawn")
	formattest.Equal(t, "background", backgroundOf(parent), []bool{false, false, false, false, false, true})
	formattest.Equal(t, "title and release", []string{child.Texts.Get(child.Title), child.Settings[0].Version}, []string{"count", "2026.9.6"})
}

func TestAnExitCodeFailsACommandAndANewRowChangesOnlyItsSession(t *testing.T) {
	path := copyDatabase(t)
	before := formattest.ReadDatabase(t, Agent(), path)
	formattest.Execute(t, path, `UPDATE transcript_events SET event_json = replace(event_json, '"exitCode":0', '"exitCode":2');
		INSERT INTO transcript_events (session_id, seq, event_json, created_at) VALUES (?, 99, '{"type":', 0)`, childID)
	after := formattest.ReadDatabase(t, Agent(), path)
	formattest.Equal(t, "flags", after.Threads[childID].Tools[0].Flags, transcript.Answered|transcript.Failed)
	formattest.Equal(t, "changed", []bool{before.Tokens[parentID] != after.Tokens[parentID], before.Tokens[childID] != after.Tokens[childID]}, []bool{false, true})
	formattest.Equal(t, "problems", len(after.Problems), 1)
}

func TestADeletedSessionIsReadFromItsArchive(t *testing.T) {
	_, lines := readLiveFile(t)
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for encoding, blob := range map[string][]byte{"identity": lines, "zstd": packer.EncodeAll(lines, nil)} {
		path, id := copyDatabase(t), strings.TrimSuffix(liveFile, ".jsonl")
		formattest.Execute(t, path, `INSERT INTO session_transcript_archives
			(session_id, generation, session_key, reason, encoding, archive_blob, archive_sha256, archive_name, created_at)
			VALUES (?, 'g', 'agent:main:main', 'deleted', ?, ?, ?, 'a', 1)`, id, encoding, blob, strings.Repeat("0", 64))
		formattest.Equal(t, encoding, len(formattest.ReadDatabase(t, Agent(), path).Threads[id].Calls), 4)
	}
}

func TestClaims(t *testing.T) {
	const header = `{"type":"session","version":3,"id":"s"}` + "\n"
	for _, tc := range []struct {
		path, head string
		want       format.Claim
	}{
		{"-", header + `{"type":"custom","customType":"model-snapshot"}`, format.ByContent},
		{"-", `{"type":"message","message":{"__openclaw":{}}}`, format.ByContent},
		{"-", `{"type":"message","message":{"provider":"openclaw"}}`, format.ByContent},
		{"-", `{"type":"message","message":{"details":{"__openclaw":1}}}`, format.Unclaimed},
		{"/state/agents/main/sessions/s.jsonl", header, format.ByPath},
		{"/h/.pi/agent/sessions/--shop--/s.jsonl", header, format.Unclaimed},
	} {
		formattest.Equal(t, tc.path+tc.head, claims(format.Probe{Path: tc.path, Head: []byte(tc.head)}), tc.want)
	}
}

func TestFoldersAndSecrets(t *testing.T) {
	top := t.TempDir()
	for _, state := range []string{".openclaw-work", ".moltbot"} {
		if err := os.MkdirAll(filepath.Join(top, state, "agents", "ops"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	found := fmt.Sprint(roots(format.Home{Dir: top, Getenv: func(string) string { return "" }}))
	for _, want := range []string{sessions, ".openclaw-work/agents/ops/sessions", ".moltbot/agents/ops/agent/" + databaseName} {
		formattest.Equal(t, want, strings.Contains(found, filepath.Join(top, want)), true)
	}
	for file, want := range map[string]bool{
		"openclaw.json": true, "credentials": true, "state": true, "agents/main/agent/auth-profiles.json": true, "agents/main/agent/codex-home": true,
		"agents/main/sessions/s.trajectory.jsonl": true, "agents/main/sessions/sessions.json": false,
		"agents/main/agent/codex-home/sessions/r.jsonl": false, "workspace/logs/run.jsonl": false,
		"agents": false, "agents/main/agent": false, "agents/main/agent/" + databaseName: false, "agents/main/sessions/s.jsonl.reset.1": false,
	} {
		formattest.Equal(t, file, ignores("/h/.openclaw/"+file), want)
	}
}

func FuzzSession(f *testing.F) {
	_, data := readLiveFile(f)
	formattest.Fuzz(f, Agent(), data)
}
