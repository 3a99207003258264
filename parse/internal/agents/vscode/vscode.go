// Package vscode reads the sessions of Copilot Chat in VS Code. A session is one JSON document or, in
// later versions, a log of changes to that document.
//
// Usage is logged for a whole request, which may have made many calls. Its tokens cover only some of
// those calls, so its credits are the cost wherever they are given.
package vscode

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/editors"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

const (
	name = "vscode"

	workspaces     = "workspaceStorage"
	sessionsFolder = "chatSessions"
)

// Agent describes Copilot Chat in VS Code.
func Agent() format.Agent {
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: classify,
		Formats: []format.Format{
			{Name: "vscode-chat", Version: 1, Recognises: recognises, Records: format.Parse[change](begin)},
		},
	}
}

func roots(home format.Home) (folders []string) {
	for _, user := range editors.Code(home) {
		folders = append(folders, filepath.Join(user, workspaces), filepath.Join(user, "globalStorage", "emptyWindowChatSessions"))
	}
	return folders
}

// ignores names the editor's settings, and all of a workspace's storage but its sessions: the rest is
// huge, and belongs to extensions.
func ignores(file string) bool {
	if _, inside, found := strings.Cut(file, "/"+workspaces+"/"); found {
		_, inside, found = strings.Cut(inside, "/")
		return found && inside != sessionsFolder && !strings.HasPrefix(inside, sessionsFolder+"/")
	}
	_, inside, _ := strings.Cut(file, "/User/")
	switch inside {
	case "settings.json", "mcp.json", "chatLanguageModels.json", "globalStorage/storage.json", "History", "sync":
		return true
	}
	return false
}

// recognises also goes by the beginning of a file, so that one that is cut short is warned of.
func recognises(p format.Probe) bool {
	object := p.Record
	if object == nil {
		object = p.Head
	}
	c := jsonl.NewCursor(object)
	if c.Field("kind").Peek() != jsonl.KindNumber {
		return format.HasField(object, "responderUsername", "initialLocation") && (p.Record == nil || format.HasField(object, requestsField))
	}
	place := c.Field("k")
	for range place.Items() {
		return place.String().Is(requestsField)
	}
	for key := range c.Field("v").Fields() {
		if string(key) == "responderUsername" || string(key) == requestsField {
			return true
		}
	}
	return false
}

// workspaceOf returns the folder of the workspace in whose storage a session lies, or "".
func workspaceOf(file string) string {
	dir := path.Dir(file)
	if path.Base(dir) != sessionsFolder {
		return ""
	}
	described := format.SmallFile(path.Join(path.Dir(dir), "workspace.json"))
	// A workspace of several folders is named after the file that lists them.
	return strings.TrimSuffix(pathOfURI(format.TextField(described, "folder", "workspace")), ".code-workspace")
}

// pathOfURI returns the path in a URI of any scheme. Package url refuses the hosts of remote ones, such
// as ssh-remote%2Bbox.
func pathOfURI(uri string) string {
	_, rest, _ := strings.Cut(uri, "://")
	_, escaped, found := strings.Cut(rest, "/")
	if !found {
		return ""
	}
	plain, _ := url.PathUnescape(escaped)
	if plain = cmp.Or(plain, escaped); len(plain) > 1 && plain[1] == ':' {
		return plain // It begins with a Windows drive.
	}
	return "/" + plain
}
