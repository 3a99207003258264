package grok

import (
	"cmp"
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A summary is what Grok says of a session beside its updates.
type summary struct {
	Info struct {
		ID  string `json:"id"`
		CWD string `json:"cwd"`
	} `json:"info"`
	Title       string `json:"generated_title"`
	Description string `json:"session_summary"`
	Manual      bool   `json:"title_is_manual"`
	Branch      string `json:"head_branch"`
	Root        string `json:"git_root_dir"`
	Kind        string `json:"session_kind"`
	Parent      string `json:"parent_session_id"`
}

func isSummary(p format.Probe) bool {
	return format.HasField(p.Record, "info") && format.HasField(p.Record, "session_summary", "num_chat_messages", "chat_format_version")
}

func readSummary(_ format.Source, document []byte) (format.Document, error) {
	var s summary
	if err := format.Unmarshal(document, &s); err != nil || s.Info.ID == "" {
		return format.Document{}, err
	}
	t := &transcript.Thread{Agent: name, ID: s.Info.ID, CWD: s.Info.CWD, Sidecar: true, Named: s.Manual}
	t.Title = format.AddExcerpt(t, []byte(cmp.Or(s.Title, s.Description)), format.SummaryLength)
	if s.Root != "" {
		t.Repository = (&transcript.Thread{CWD: strings.TrimRight(s.Root, `/\`)}).Project()
	}
	if t.Subagent = strings.HasPrefix(s.Kind, "subagent"); !t.Subagent {
		t.Forked, t.ForkedFrom = s.Parent != "", s.Parent
	}
	return format.Document{Threads: []*transcript.Thread{t}}, nil
}

// summaryBeside lists the summary that lies beside a log of updates in its session's folder.
func summaryBeside(updates string) []string {
	if path.Base(updates) != updatesFile {
		return nil
	}
	return []string{path.Join(path.Dir(updates), summaryFile)}
}

// branchBeside returns the branch that the summary beside a log of updates names, or "". A branch
// belongs to each call, so the summary's own thread cannot give it.
func branchBeside(updates string) string {
	var s summary
	if files := summaryBeside(updates); files == nil || format.Unmarshal(format.SmallFile(files[0]), &s) != nil {
		return ""
	}
	return s.Branch
}
