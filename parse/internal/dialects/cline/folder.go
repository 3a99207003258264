package cline

import (
	"cmp"
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/companion"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A folder is what the files beside a task's entries say. Any of them may be absent.
type folder struct {
	// id is the folder's name, if that is a task's id.
	id           string
	conversation []message
	metadata     struct {
		Models []struct {
			Timestamp float64 `json:"ts"`
			ID        string  `json:"model_id"`
			Provider  string  `json:"model_provider_id"`
		} `json:"model_usage"`
		Environments []struct {
			Version string `json:"cline_version"`
		} `json:"environment_history"`
	}
	item struct {
		ID        string   `json:"id"`
		Workspace string   `json:"workspace"`
		Parent    string   `json:"parentTaskId"`
		Children  []string `json:"childIds"`
	}
}

// A message is a part of the conversation as the model saw it.
type message struct {
	Role      string  `json:"role"`
	Timestamp float64 `json:"ts"`
	Content   Content `json:"content"`
	IsSummary bool    `json:"isSummary"`

	// answers are the person's or the client's messages that follow a reply, with its tools' results.
	answers []*message
	// model is the one that the client last named before a reply.
	model string
	// place is its index in the conversation.
	place int
}

func (m *message) time() transcript.Time { return format.TimeOfMillis(m.Timestamp) }

const detailsTag = "<environment_details>"

// details returns what the client says of its surroundings at the end of a message, or "".
func (m *message) details() (details string) {
	for i := range m.Content {
		if text := m.Content[i].Text; m.Role == "user" && strings.Contains(text, detailsTag) {
			details = detailsIn(text)
		}
	}
	return details
}

func detailsIn(text string) string {
	if at := strings.LastIndex(text, detailsTag); at >= 0 {
		return text[at:]
	}
	return ""
}

// modelIn looks only under the heading of the mode, since the details also hold the terminals' output.
func modelIn(details string) string {
	return Between(details[max(0, strings.LastIndex(details, "# Current Mode")):], "<model>", "</model>")
}

func directoryIn(details string) string {
	line := cmp.Or(Between(details, "# Current Working Directory (", "\n"), Between(details, "# Current Workspace Directory (", "\n"))
	return line[:max(0, strings.LastIndexByte(line, ')'))]
}

func readFolder(entriesPath string, into *transcript.Transcript) (f folder) {
	if companionsOf(entriesPath) == nil {
		return f
	}
	dir := path.Dir(entriesPath)
	companion.Decode(path.Join(dir, conversationFile), conversationFile, &f.conversation, into)
	companion.Decode(path.Join(dir, metadataFile), metadataFile, &f.metadata, into)
	companion.Decode(path.Join(dir, itemFile), itemFile, &f.item, into)
	if name := path.Base(dir); looksLikeID(name) || path.Base(path.Dir(dir)) == tasksFolder {
		f.id = name
	}
	return f
}

// looksLikeID tells Cline's ids, which are times in milliseconds, and Roo Code's, which are UUIDs.
func looksLikeID(name string) bool {
	return len(name) >= len("1700000000000") && strings.Trim(name, "0123456789abcdef-") == ""
}

// modelAt returns the model that the task's metadata names for a time.
func (f *folder) modelAt(at float64) (m model) {
	for i, used := range f.metadata.Models {
		if i == 0 || used.Timestamp <= at {
			m = model{used.ID, used.Provider}
		}
	}
	return m
}

func (f *folder) version() string {
	if all := f.metadata.Environments; len(all) > 0 {
		return all[len(all)-1].Version
	}
	return ""
}
