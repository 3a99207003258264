package codex

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

func TestRootsFollowCodexHome(t *testing.T) {
	for variable, want := range map[string]string{"": "/home/dev/.codex", "/data/codex": "/data/codex"} {
		home := format.Home{Dir: "/home/dev", Getenv: func(name string) string { return map[string]string{"CODEX_HOME": variable}[name] }}
		expect(t, "roots", each(roots(home), filepath.ToSlash), "["+want+"/sessions "+want+"/archived_sessions "+want+"/session_index.jsonl]")
	}
}

func TestSecretsAndSettingsAreIgnored(t *testing.T) {
	for path, want := range map[string]bool{
		"/ci/codex-home/auth.json":     true,
		"/h/.codex/history.jsonl":      true,
		"/h/.codex/state_5.sqlite-wal": true,
		"/h/.codex/log":                true,
		"/h/.codex/sessions":           false,
		"/h/.codex/worktrees/a/logs":   false,
		"/ci/logs":                     false,
	} {
		if ignores(path) != want {
			t.Errorf("ignores(%q) is not %v", path, want)
		}
	}
}

func TestForeignRecordsAreNotRecognised(t *testing.T) {
	for _, record := range []string{"", `{}`, `{"type":"user","message":{}}`, `{"type":"session","id":"a","timestamp":"b"}`, `{"type":"compacted"}`, `{"session_id":"a","ts":1,"text":"b"}`} {
		for _, f := range Agent().Formats {
			if f.Recognises(format.Probe{Record: []byte(record)}) {
				t.Errorf("%s recognises %s", f.Name, record)
			}
		}
	}
}

func TestRepositoryNames(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com/acme/shop.git": "shop", "git@example.com:shop": "shop", "/srv/shop/.git/": "shop",
		"https://user:secret@example.com": "", "": "",
	} {
		expect(t, url, threadOf(t, metaLine(`,"git":{"repository_url":`+quote(url)+`}`)).Repository, want)
	}
}

func TestOrigins(t *testing.T) {
	for fields, want := range map[string]string{
		`,"source":"cli"`: "interactive", `,"source":"exec"`: "headless", `,"source":"exec","originator":"codex_github_action"`: "ci", "": "",
	} {
		expect(t, fields, threadOf(t, metaLine(fields)).Origin, want)
	}
}

func TestLatestTitleWins(t *testing.T) {
	all := read(t, []byte(`{"id":"a","thread_name":"Old"}`+"\n"+`{"id":"b","thread_name":"Other"}`+"\n"+`{"id":"a","thread_name":"New"}`+"\n"))
	expect(t, "titles", each(all.Threads, func(t *transcript.Thread) string { return t.ID + ":" + t.Texts.Get(t.Title) }), "[a:New b:Other]")
	expect(t, "sidecar", all.Threads[0].Sidecar, "true")
}

func TestRolloutsPipedTogetherStayApart(t *testing.T) {
	first := rolloutOf(metaLine(""), started(1), counted(5, 5))
	fork := rolloutOf(lineOf("session_meta", `"id":"`+uuidAt(9)+`","forked_from_id":"`+threadID+`"`), metaLine(""), started(1), counted(5, 5), started(10), counted(6, 11))
	expect(t, "a thread and its fork", each(read(t, slices.Concat(first, fork)).Threads, inputs), "[[5] [6]]")
	twice := read(t, slices.Concat(first, first)).Threads
	if len(twice) != 2 || twice[0].Calls[0].Key != twice[1].Calls[0].Key {
		t.Errorf("a file given twice is not two copies: %v", each(twice, inputs))
	}
}

func TestRolloutWithoutItsFirstLineIsNamedByItsFile(t *testing.T) {
	all, err := scan.Bytes(Agent(), format.Source{Path: "s/rollout-2026-06-10T10-00-00-" + threadID + ".jsonl"}, rolloutOf(counted(5, 5)))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "id", all.Threads[0].ID, threadID)
}

// FuzzRead checks that any bytes give valid indexes.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"codex-exec-json", "codex-v0-29", "codex-pitfall-fork-replay"} {
		for _, data := range caseFiles(f, formattest.CaseDir(name)) {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if all, err := scan.Bytes(Agent(), withDetail, data); err == nil {
			formattest.CheckSound(t, all)
		}
	})
}

// FuzzOrder puts valid lines in any order, which changing bytes would seldom reach.
func FuzzOrder(f *testing.F) {
	lines := []string{
		metaLine(""), metaLine(`,"cli_version":"0.45.0"`), metaLine(`,"forked_from_id":"x","base_instructions":"Be brief."`),
		metaLine(`,"source":{"subagent":"review"},"forked_from_id":"x"`), metaLine(`,"history_base":{"thread_id":"x"}`),
		started(-1), started(1), eventLine("task_started", ""), lineOf("turn_context", `"turn_id":"`+uuidAt(2)+`"`),
		finished("done"), eventLine("turn_aborted", ""), eventLine("error", ""),
		said("user", "a"), said("user", "<b>"), said("developer", "Be brief."), typed("a"), typed("<b>"), said("assistant", "c"),
		itemLine("reasoning", ""), itemLine("agent_message", `,"content":"Message Type: NEW_TASK"`),
		called("c", "spawn_agent", "{}"), scripted("d", "x"), returned("c", `{"agent_id":"e"}`), returned("d", ""),
		completedItem("CommandExecution", `,"id":"exec-1","command":["ls"]`), eventLine("sub_agent_activity", `,"kind":"started","agent_thread_id":"f"`),
		counted(1, 1), counted(2, 3), recorded("r", 1), recorded("", 1), lineOf("compacted", `"message":"g"`),
		eventLine("thread_rolled_back", `,"num_turns":1`), eventLine("entered_review_mode", ""), eventLine("exited_review_mode", ""),
	}
	f.Add([]byte{2, 5, 12, 15, 20, 22, 30, 31, 6, 13, 16, 21, 24, 23, 26, 17, 28, 9, 31})
	random := rand.NewChaCha8([32]byte{})
	for range 100 {
		picks := make([]byte, 40)
		_, _ = random.Read(picks) // it never fails
		f.Add(picks)
	}
	f.Fuzz(func(t *testing.T, picks []byte) {
		if picks = picks[:min(len(picks), 40)]; len(picks) > 0 {
			read(t, rolloutOf(each(picks, func(pick byte) string { return lines[int(pick)%len(lines)] })...))
		}
	})
}
