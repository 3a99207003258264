package copilot

import (
	"cmp"
	"io"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// workspaceFile lies beside a session's events and has its title. It is a source of its own, since
// a session can be renamed without any event.
const workspaceFile = "workspace.yaml"

func isWorkspace(p format.Probe) bool {
	folder, name := path.Split(p.Path)
	return name == workspaceFile && !p.IsDir && path.Base(path.Join(folder, "..")) == eventsFolder
}

// readWorkspace passes over a file that is not sound in silence, since no figure depends on it.
func readWorkspace(src format.Source, text io.Reader, into *transcript.Transcript) error {
	const longest = 1 << 20
	var workspace struct {
		Name    string `yaml:"name"`
		Summary string `yaml:"summary"`
		Named   bool   `yaml:"user_named"`
	}
	sound := yaml.NewDecoder(io.LimitReader(text, longest)).Decode(&workspace) == nil
	if title := cmp.Or(workspace.Name, workspace.Summary); sound && title != "" {
		t := &transcript.Thread{Agent: agentName, ID: path.Base(path.Dir(src.Path)), Sidecar: true, Named: workspace.Named}
		t.Title = format.AddExcerpt(t, []byte(title), format.SummaryLength)
		into.Threads = append(into.Threads, t)
	}
	return nil
}
