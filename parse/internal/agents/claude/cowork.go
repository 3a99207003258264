package claude

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Cowork, in the desktop app, runs Claude Code in a scratch folder. What the session is about is in
// a file beside that folder, which names the folders that the person chose.

// coworkProject is the project of a session for which no folder was chosen.
const coworkProject = "Cowork"

func isCoworkSession(probe format.Probe) bool {
	return format.HasField(probe.Record, "cliSessionId") && format.HasField(probe.Record, "userSelectedFolders")
}

func readCoworkSession(_ format.Source, document []byte) (format.Document, error) {
	var session struct {
		ID      string   `json:"cliSessionId"`
		Title   string   `json:"title"`
		Folders []string `json:"userSelectedFolders"`
	}
	if err := format.Unmarshal(document, &session); err != nil || session.ID == "" {
		return format.Document{}, err
	}
	t := &transcript.Thread{Agent: agentName, ID: session.ID, Sidecar: true}
	t.Title = format.AddExcerpt(t, []byte(session.Title), format.SummaryLength)
	if len(session.Folders) > 0 {
		t.CWD = session.Folders[0]
	} else {
		t.Repository = coworkProject
	}
	return format.Document{Threads: []*transcript.Thread{t}}, nil
}
