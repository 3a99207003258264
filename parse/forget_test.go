package parse

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func (w *world) forget(agent, id string) {
	w.t.Helper()
	w.must(w.history().Forget(context.Background(), []transcript.Conversation{{Agent: agent, ID: id}}))
}

func (w *world) assertErased(texts ...string) {
	w.t.Helper()
	files, err := os.ReadDir(w.data)
	w.must(err)
	for _, file := range files {
		for _, text := range texts {
			if bytes.Contains(w.read(filepath.Join(w.data, file.Name())), []byte(text)) {
				w.t.Fatalf("%s still holds %q", file.Name(), text)
			}
		}
	}
}

func TestForgottenSessionIsErasedAndStaysSo(t *testing.T) {
	t.Parallel()
	const id = "96cee9ff-5e9a-4d8e-80e4-7544f8ad4d0a"
	w := newWorld(t, "claude-subagents")
	main := filepath.Join(w.home, ".claude", "projects", "-home-dev-shop", id+".jsonl")
	secrets := []string{id, "a2a88a6f33bd37b1c", "question " + id}
	w.write(w.session("kept"), exchanges("kept", 1))
	w.append(main, exchanges(id, 1))
	for _, each := range w.load() {
		if thread := each.Threads[0]; thread.Description != 0 {
			secrets = append(secrets, thread.Texts.Get(thread.Description))
		}
	}
	// A rewrite leaves an earlier copy, which must go too.
	w.write(main, exchanges(id, 2))
	w.load()

	w.forget("claude", id)
	w.assertErased(secrets...)
	assertCensus(t, w.load(), census{calls: 1})

	w.append(main, exchanges(id, 3))
	subagents := filepath.Join(strings.TrimSuffix(main, ".jsonl"), "subagents")
	w.write(filepath.Join(subagents, "agent-late.jsonl"), strings.ReplaceAll(exchanges(id, 4), `"cwd"`, `"isSidechain":true,"agentId":"late","cwd"`))
	w.write(filepath.Join(subagents, "agent-late.meta.json"), `{"agentType":"Explore","description":"a late errand"}`)
	if got := w.load(); len(got) != 1 || !mentions(got, "question kept") {
		t.Errorf("got %d transcripts, want only the kept one", len(got))
	}
	if read := w.bytesRead(); read != 0 {
		t.Errorf("forgotten files are opened on every run: %d bytes", read)
	}
	_, err := w.history().Rebuild(t.Context(), w.options(nil))
	w.must(err)
	assertCensus(t, w.load(), census{calls: 1})
	w.assertErased(append(secrets, "late errand")...)
}

func TestForgettingReachesEverySubagentAndSparesOtherSessions(t *testing.T) {
	t.Parallel()
	// The last case has one call that has nothing to do with OpenSwarm.
	for name, unrelated := range map[string]int{"codex-subagents-nested": 0, "opencode-v1-tools": 0, "openswarm-with-claude": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, name)
			var sessions []transcript.Conversation
			for _, each := range w.load() {
				for _, thread := range each.Threads {
					if !thread.Subagent && thread.Agent != "claude" {
						sessions = append(sessions, transcript.Conversation{Agent: thread.Agent, ID: thread.ID})
					}
				}
			}
			w.write(w.session("kept"), exchanges("kept", 1))
			w.must(w.history().Forget(t.Context(), sessions))
			assertCensus(t, w.load(), census{calls: 1 + unrelated})
			w.assertErased(sessions[0].ID)
		})
	}
}

func TestForgettingACopySparesTheWorkThatItShares(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "openswarm-with-claude")
	before := w.load()
	w.forget("openswarm", "139d0e1e1dca4eb696ff4f996fbf92a3")
	if after := w.load(); len(after) != len(before)-1 {
		t.Errorf("%d of %d transcripts are left, want all but the copy", len(after), len(before))
	}
}

func TestForgettingFailsIfItCannotBeStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.data, "a file where the folder should be")
	if err := w.history().Forget(t.Context(), []transcript.Conversation{{Agent: "claude", ID: "s"}}); err == nil {
		t.Error("there is no error")
	}
}
