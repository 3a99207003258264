// Package gestura reads Gestura's sessions: a JSON document for each, or the older file of them all.
//
// Gestura reports only the last call of a turn and no cache figures, so its usage is always a lower
// bound. Without an activity log there is just one sum of tokens for the session.
package gestura

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

const (
	name = "gestura"

	store      = "agent_sessions"
	olderStore = "chat_sessions"
	legacyFile = "gui_sessions.json"
)

// Agent describes Gestura.
func Agent() format.Agent {
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: classify,
		Formats: []format.Format{
			{Name: "gestura-session", Version: 3, Recognises: recognises, Records: format.Documents(read)},
		},
	}
}

func roots(home format.Home) []string {
	above := cmp.Or(home.Getenv("GESTURA_HOME_DIR"), home.Dir)
	if above == "" {
		return nil
	}
	return []string{filepath.Join(above, ".gestura")}
}

// ignores names all of Gestura's folder but its sessions: the rest is settings, keys and sandboxes.
func ignores(file string) bool {
	inside, found := format.Inside(file, ".gestura")
	return found && !holdsSessions(inside)
}

func holdsSessions(inside string) bool {
	return strings.HasPrefix(inside, store) || strings.HasPrefix(inside, olderStore) || strings.HasPrefix(inside, legacyFile)
}

// recognises also goes by the folder, so that a document cut before its telling fields is warned of.
func recognises(p format.Probe) bool {
	if p.Record != nil {
		return isDocument(p.Record)
	}
	inside, found := format.Inside(p.Path, ".gestura")
	return !p.IsDir && (isDocument(p.Head) || found && holdsSessions(inside) && path.Ext(inside) == ".json")
}

// isDocument tells a session, or a list of them, by its beginning.
func isDocument(object []byte) bool {
	c := jsonl.NewCursor(object)
	for key := range c.Fields() {
		if string(key) != "sessions" {
			continue
		}
		for range c.Items() {
			if isSession(object[c.Offset():]) {
				return true
			}
		}
	}
	return isSession(object)
}

func isSession(object []byte) bool {
	return format.HasField(object, "last_active") && format.HasField(object, "created_at")
}
