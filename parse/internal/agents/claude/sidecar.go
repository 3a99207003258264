package claude

import (
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A sidecar is a subagent's .meta.json or a session's custom-title.json. Only its path says whose it is.
type sidecar struct {
	AgentType     string `json:"agentType"`
	Description   string `json:"description"`
	ToolUseID     string `json:"toolUseId"`
	ParentAgentID string `json:"parentAgentId"`
	IsFork        bool   `json:"isFork"`
	Finished      bool   `json:"finished"`

	CustomTitle string `json:"customTitle"`
	// By is "auto" or "carried" for a title that no person chose.
	By string `json:"by"`
}

// sidecarOwner returns the id of the conversation that a sidecar's path names, or "".
func sidecarOwner(file string) (id string, subagent bool) {
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".gz"), ".zst")
	if name == "custom-title.json" {
		return path.Base(path.Dir(file)), false
	}
	if stem, ok := strings.CutSuffix(name, ".meta.json"); ok && strings.HasPrefix(stem, "agent-") {
		return strings.TrimPrefix(stem, "agent-"), true
	}
	return "", false
}

func isSidecar(probe format.Probe) bool {
	id, _ := sidecarOwner(probe.Path)
	return id != "" && probe.Record != nil
}

type sidecarParser struct {
	path string
	out  *transcript.Transcript
}

func beginSidecar(src format.Source, t *transcript.Transcript, _ []byte) (format.Parser[sidecar], error) {
	return sidecarParser{path: src.Path, out: t}, nil
}

// Decode implements [format.Parser].
func (sidecarParser) Decode(c *jsonl.Cursor, s *sidecar) error {
	*s = sidecar{}
	return format.Unmarshal(c.Raw(), s)
}

// Fold implements [format.Parser].
func (p sidecarParser) Fold(s *sidecar, _ int) {
	t := &transcript.Thread{
		Agent: agentName, Sidecar: true, Type: s.AgentType, Parent: s.ParentAgentID, Forked: s.IsFork,
		Named: s.CustomTitle != "" && s.By != "auto" && s.By != "carried",
	}
	t.ID, t.Subagent = sidecarOwner(p.path)
	t.Title = format.AddExcerpt(t, []byte(s.CustomTitle), format.SummaryLength)
	t.Description = format.AddExcerpt(t, []byte(s.Description), format.SummaryLength)
	if s.ToolUseID != "" {
		t.SpawnedBy = transcript.KeyOf([]byte(s.ToolUseID))
	}
	if s.Finished {
		t.State = transcript.StateFinished
	}
	p.out.Threads = []*transcript.Thread{t}
}

// Save implements [format.Parser].
func (sidecarParser) Save() ([]byte, error) { return []byte{}, nil }
