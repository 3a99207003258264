package parse

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// working returns the families that have calls.
func working(c *Corpus) []transcript.Family {
	return slices.DeleteFunc(slices.Clone(c.Families), func(f transcript.Family) bool { return f.Calls == 0 })
}

func TestNotesOnSubagentsJoinNoSessions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, id := range []string{"a", "b"} {
		w.write(w.session(id), exchanges(id, 1))
		folder := filepath.Join(strings.TrimSuffix(w.session(id), ".jsonl"), "subagents")
		child := strings.ReplaceAll(exchanges(id, 2), `"sessionId"`, `"isSidechain":true,"agentId":"child`+id+`","sessionId"`)
		w.write(filepath.Join(folder, "agent-child"+id+".jsonl"), child)
		w.write(filepath.Join(folder, "agent-child"+id+".meta.json"), `{"agentType":"Explore","description":"Look round"}`)
	}
	families := working(w.open(w.options(w.history())))
	if len(families) != 2 || len(families[0].Read()) != 3 {
		t.Errorf("%d families, the first of %d files; want 2 of 3", len(families), len(families[0].Read()))
	}
}

func TestAListOfTitlesNamesSessionsAndJoinsNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "codex-multi-turn", "codex-tools-direct")
	var ids []string
	for _, family := range working(w.open(w.options(nil))) {
		ids = append(ids, family.Conversations[0].ID)
	}
	for _, edition := range []string{"first", "second"} {
		list := ""
		for _, id := range ids {
			list += fmt.Sprintf(`{"id":%q,"thread_name":"%s of %[1]s"}`+"\n", id, edition)
		}
		w.write(filepath.Join(w.options(nil).Home, ".codex", "session_index.jsonl"), list)
		corpus := w.open(w.options(w.history()))
		assertFamiliesApart(t, corpus)
		families := working(corpus)
		if len(families) != len(ids) || len(ids) < 2 {
			t.Fatalf("%d families for %d sessions", len(families), len(ids))
		}
		for i, family := range families {
			if !mentions(family.Read(), edition+" of "+ids[i]) {
				t.Errorf("family %d lacks its %s title", i, edition)
			}
		}
	}
}
