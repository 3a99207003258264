package omp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const (
	folder = "/h/.omp/agent/sessions/-shop/2026-12-26T09-00-00-000Z_top"
	title  = `{"type":"title","v":1,"title":"Rates","source":"user","pad":"  "}` + "\n"
	header = `{"type":"session","version":3,"id":"s","timestamp":"2026-12-26T09:00:00Z","cwd":"/shop"}` + "\n"

	prompt = `"type":"message","message":{"role":"user","content":"Go.","attribution":"user"}`
	notice = `"type":"message","message":{"role":"user","content":"A job ended.","attribution":"agent"}`
	answer = `"type":"message","message":{"role":"assistant","model":"m","content":[{"type":"text","text":"Done."}],"stopReason":"stop",` +
		`"usage":{"input":10,"output":30,"cacheRead":100,"cacheWrite":50,"reasoningTokens":7,"cttl":{"ephemeral5m":30,"ephemeral1h":20},` +
		`"server":{"webSearch":2},"orchestration":{"input":1,"cacheRead":2,"output":3}},"duration":1500.4}`
)

// read reads a session of entries that follow one another a second apart.
func read(t *testing.T, path string, entries ...string) *transcript.Thread {
	t.Helper()
	text := title + header
	for i, entry := range entries {
		text += fmt.Sprintf(`{"id":"%d","parentId":"%d","timestamp":"2026-12-26T09:00:%02dZ",%s}`+"\n", i+1, i, i+1, entry)
	}
	got, err := scan.Bytes(Agent(), format.Source{Path: path}, []byte(text))
	if err != nil || len(got.Problems) > 0 {
		t.Fatal(err, got.Problems)
	}
	return got.Threads[0]
}

func caseFiles(tb testing.TB) [][]byte { return formattest.Files(tb, Agent(), "omp-tools", ".omp") }

func TestUsageHasLifetimesSearchesAndOrchestration(t *testing.T) {
	thread := read(t, "-", prompt, answer)
	call := thread.Calls[0]
	formattest.Equal(t, "usage", call.Usage, transcript.Usage{Input: 11, CacheRead: 102, CacheWrite5m: 30, CacheWrite1h: 20, Output: 33, Reasoning: 7})
	formattest.Equal(t, "searches and prompt", []int32{call.Searches, call.Context}, []int32{2, 160})
	formattest.Equal(t, "duration", call.Duration, transcript.Millis(1500))
	formattest.Equal(t, "title", fmt.Sprint(thread.Texts.Get(thread.Title), thread.Named), "Ratestrue")
}

func TestAnAgentsMessageIsNoTurnAndSetsOffBackgroundWork(t *testing.T) {
	thread := read(t, "-", prompt, answer, notice, answer)
	formattest.Equal(t, "turns", len(thread.Turns), 1)
	formattest.Equal(t, "end of the turn", thread.Turns[0].End, thread.Calls[0].Time)
	formattest.Equal(t, "background", thread.Calls[1].Flags&^thread.Calls[0].Flags, transcript.Background)
}

func TestAnAdvisorsCallsBelongToItsSession(t *testing.T) {
	thread := read(t, folder+"/__advisor.jsonl", notice, answer)
	formattest.Equal(t, "thread", fmt.Sprint(thread.ID, thread.Sidecar, thread.Subagent, len(thread.Turns)), "toptrue false 0")
	formattest.Equal(t, "purpose", thread.Calls[0].Purpose, transcript.PurposeAdvisor)
}

func TestASubagentIsKnownWithoutItsFolder(t *testing.T) {
	child := formattest.Threads(t, Agent(), caseFiles(t)[0])[0]
	formattest.Equal(t, "subagent and fork", []bool{child.Subagent, child.Forked}, []bool{true, false})
	formattest.Equal(t, "session", child.Session, "01a2b1ac-a371-705c-8209-e59f23772a4a")
	formattest.Equal(t, "type and answer", []string{child.Type, child.Texts.Get(child.Replies[0])}, []string{"task", "Forty."})
	formattest.Equal(t, "state", child.State, transcript.StateFinished)
	formattest.Equal(t, "side call", child.Calls[0].Purpose, transcript.PurposeOther)
}

func TestClaims(t *testing.T) {
	for _, tc := range []struct {
		path, head string
		want       format.Claim
	}{
		{"-", title, format.ByContent},
		{"-", header + `{"type":"model_change","model":"anthropic/m"}`, format.ByContent},
		{"-", header + `{"type":"model_change","modelId":"m"}`, format.Unclaimed},
		{"-", header + title + header, format.Unclaimed},
		{folder + ".jsonl", header, format.ByPath},
	} {
		formattest.Equal(t, tc.head, claims(format.Probe{Path: tc.path, Head: []byte(tc.head)}), tc.want)
	}
}

func TestToolsNameTheirFiles(t *testing.T) {
	for _, use := range []string{`read {"path":"a.py:10-40"}`, `edit {"input":"[a.py#BCEE]\n1:x"}`, `edit {"input":"*** Begin Patch\n*** Update File: a.py\n"}`} {
		tool, logged, _ := strings.Cut(use, " ")
		_, args := readTool(tool, []byte(logged))
		formattest.Equal(t, use, args.Path, "a.py")
	}
}

func TestFoldersAndSecrets(t *testing.T) {
	top := t.TempDir()
	if err := os.MkdirAll(filepath.Join(top, ".omp", "profiles", "work"), 0o700); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"XDG_DATA_HOME": filepath.Join(top, "data"), "PI_CODING_AGENT_DIR": "~/moved"}
	var want []string
	for _, dir := range []string{".omp/agent", ".omp/profiles/work/agent", "data/omp", "moved"} {
		want = append(want, filepath.Join(top, dir, "sessions"))
	}
	formattest.Equal(t, "roots", roots(format.Home{Dir: top, Getenv: func(name string) string { return env[name] }}), want)
	for file, want := range map[string]bool{
		"agent/agent.db": true, "profiles/work/agent/agent.db": true, "wt": true, "agent/sessions/-shop/s/1.bash.log": true,
		"wt/shop/run.jsonl": false, "agent": false, "profiles": false, "profiles/work": false, "profiles/work/agent/sessions/-shop/s.jsonl": false,
	} {
		formattest.Equal(t, file, ignores("/h/.omp/"+file), want)
	}
}

func TestResuming(t *testing.T) {
	for _, data := range caseFiles(t) {
		formattest.CheckResuming(t, Agent(), "-", data)
	}
}

func FuzzSession(f *testing.F) { formattest.Fuzz(f, Agent(), caseFiles(f)[1]) }
