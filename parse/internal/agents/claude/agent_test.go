package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/convo/convo/parse/internal/agents/claude/fold"
	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func TestRoots(t *testing.T) {
	rootsOn := func(os string, env map[string]string) []string {
		return each(roots(format.Home{Dir: "/h", OS: os, Getenv: func(name string) string { return env[name] }}), filepath.ToSlash)
	}
	same(t, "linux", rootsOn("linux", nil), []string{
		"/h/.claude/projects", "/h/.config/claude/projects", "/h/.config/Claude/" + record.CoworkFolder, "/h/.config/Claude-3p/" + record.CoworkFolder,
	})
	local := filepath.ToSlash(t.TempDir())
	if err := os.MkdirAll(local+"/Packages/Claude_abc", 0o700); err != nil {
		t.Fatal(err)
	}
	for root, system := range map[string]string{
		"/h/Library/Application Support/Claude/" + record.CoworkFolder:                  "darwin",
		"/h/Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig/projects":         "darwin",
		"/app/Claude/" + record.CoworkFolder:                                            "windows",
		local + "/Claude-3p/" + record.CoworkFolder:                                     "windows",
		local + "/Packages/Claude_abc/LocalCache/Roaming/Claude/" + record.CoworkFolder: "windows",
	} {
		same(t, root, slices.Contains(rootsOn(system, map[string]string{"APPDATA": "/app", "LOCALAPPDATA": local}), root), true)
	}
	same(t, "variable", rootsOn("linux", map[string]string{"CLAUDE_CONFIG_DIR": "/a/, ~/b,,/c/projects"}),
		[]string{"/a/projects", "/h/b/projects", "/c/projects"})
}

func TestIgnores(t *testing.T) {
	for path, want := range map[string]bool{
		"/h/.claude/.credentials.json":         true,
		"/h/.claude.json.backup":               true,
		"/h/.claude/settings.local.json":       true,
		"/h/.config/claude/history.jsonl":      true,
		"/h/.claude/projects/p/s/tool-results": true,
		"/h/.claude/projects/p/memory":         true,
		"/h/.claude/projects":                  false,
		"/h/.claude/projects/p/s.jsonl":        false,
		"/h/.codex/sessions":                   false,
		"/h/projects/memory":                   false,
		"/h/.claude/projects/p/s/a.meta.json":  false,
	} {
		same(t, path, ignores(path), want)
	}
}

func TestRecognises(t *testing.T) {
	for line, want := range map[string]bool{
		`{"type":"user","sessionId":"s","uuid":"u"}`:             true,
		`{"type":"result","session_id":"s","total_cost_usd":0}`:  true,
		`{"type":"summary","leafUuid":"u"}`:                      true,
		`{"type":"assistant","uuid":"u","message":{}}`:           false,
		`{"type":"message","id":"x","parentId":null}`:            false,
		`{"type":"session_meta","payload":{"sessionId":"s"}}`:    false,
		`{"display":"a typed line","sessionId":"s","project":1}`: false,
		``: false,
	} {
		same(t, line, record.IsConversation(format.Probe{Record: []byte(line)}), want)
	}
}

func TestClassify(t *testing.T) {
	for want, kind := range map[string]transcript.ToolKind{
		"bash go":         {Name: "Bash", Program: "go"},
		"edit .ts":        {Name: "MultiEdit", Extension: ".ts"},
		"search Grep":     {Name: "Grep"},
		"mcp my_db":       {Name: "mcp__my_db__run__query"},
		"agent Explore":   {Name: "Task", Subject: "Explore"},
		"wait TaskOutput": {Name: "TaskOutput"},
		"task TaskCreate": {Name: "TaskCreate"},
		"other Novel":     {Name: "Novel"},
	} {
		bucket, label := classify(kind)
		same(t, kind.Name, bucket.String()+" "+label, want)
	}
}

func TestSavedStateStaysSmall(t *testing.T) {
	f := session()
	for i := range 500 {
		f.user("go").say(strconv.Itoa(i), "done")
	}
	p, err := fold.Begin(format.Source{}, new(transcript.Transcript), nil)
	if err != nil {
		t.Fatal(err)
	}
	var r record.Record
	for i, line := range f.lines {
		if err := p.Decode(jsonl.NewCursor([]byte(line)), &r); err != nil {
			t.Fatal(err)
		}
		p.Fold(&r, i+1)
	}
	saved, err := p.Save()
	if err != nil || len(saved) > 1024 {
		t.Errorf("saved %d bytes with error %v, want at most 1024", len(saved), err)
	}
	if _, err := fold.Begin(format.Source{}, new(transcript.Transcript), saved); err == nil {
		t.Error("a state was accepted for a transcript that it does not fit")
	}
}
