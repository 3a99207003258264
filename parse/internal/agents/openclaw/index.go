package openclaw

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// isIndex tells sessions.json, which maps the key of each conversation to its latest session. It
// goes by the first entry, since the whole may be longer than a probe.
func isIndex(p format.Probe) bool {
	start := p.Record
	if start == nil {
		start = p.Head
	}
	c := jsonl.NewCursor(start)
	for key := range c.Fields() {
		isKey := bytes.HasPrefix(key, []byte("agent:")) || string(key) == "global"
		return isKey && format.HasField(start[c.Offset():], "sessionId", "updatedAt")
	}
	return false
}

// readIndex gives sessions their titles, and subagents the keys by which their parents know them.
// The index's token counts are the size of a context, and no spend.
func readIndex(_ format.Source, document []byte) (format.Document, error) {
	var index map[string]struct {
		SessionID   string `json:"sessionId"`
		SpawnedBy   string `json:"spawnedBy"`
		Label       string `json:"label"`
		DisplayName string `json:"displayName"`
	}
	if err := format.Unmarshal(document, &index); err != nil {
		return format.Document{}, err
	}
	var read format.Document
	for _, key := range slices.Sorted(maps.Keys(index)) {
		entry := index[key]
		title := cmp.Or(entry.Label, entry.DisplayName)
		if entry.SessionID == "" || title+entry.SpawnedBy == "" {
			continue
		}
		t := &transcript.Thread{Agent: name, ID: entry.SessionID, Sidecar: true, Named: entry.Label != ""}
		t.Title = format.AddExcerpt(t, []byte(title), format.SummaryLength)
		if entry.SpawnedBy != "" {
			t.Subagent, t.Task = true, transcript.KeyOf([]byte(key))
		}
		read.Threads = append(read.Threads, t)
	}
	return read, nil
}
