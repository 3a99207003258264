// Package openswarm reads OpenSwarm's sessions: one JSON document each, rewritten after every turn.
//
// OpenSwarm drives Claude Code, and keeps no usage of its own beyond a stated cost. A session
// therefore names the Claude Code transcript that holds its calls, and is a lower bound without it.
package openswarm

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/format"
)

const name = "openswarm"

// Agent describes OpenSwarm.
func Agent() format.Agent {
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: classify,
		Formats: []format.Format{
			{Name: "openswarm-session", Version: 3, LocalTimes: true, Recognises: recognises, Records: format.Documents(read)},
		},
	}
}

// roots names only the sessions: the folder above them also holds settings and a token.
func roots(home format.Home) []string {
	if root := home.Getenv("OPENSWARM_DATA_ROOT"); root != "" {
		return []string{filepath.Join(root, "sessions")}
	}
	if home.Dir == "" {
		return nil
	}
	apps := home.Apps("XDG_DATA_HOME", ".local", "share")
	return []string{filepath.Join(apps, "OpenSwarm", "data", "sessions")}
}

// ignores names unfinished writes, spilled results, and all of the data folder but its sessions.
func ignores(file string) bool {
	dir, base := path.Split(file)
	if strings.HasPrefix(base, ".tmp-") && strings.HasSuffix(base, ".json") {
		return true
	}
	if base == "blobs" && path.Base(path.Dir(path.Clean(dir))) == "sessions" {
		return true
	}
	inside, found := format.Inside(file, "OpenSwarm/data")
	return found && inside != "sessions" && path.Dir(inside) != "sessions"
}

// recognises also goes by the folder, so that a document cut before its telling fields is warned of.
func recognises(p format.Probe) bool {
	if p.Record != nil {
		return isSession(p.Record)
	}
	inStore := strings.HasSuffix(path.Dir(p.Path), "OpenSwarm/data/sessions") && path.Ext(p.Path) == ".json"
	return !p.IsDir && (inStore || isSession(p.Head))
}

func isSession(object []byte) bool {
	return format.HasField(object, "sdk_session_id", "active_branch_id") ||
		format.HasField(object, "mode") && format.HasField(object, "created_at") && format.HasField(object, "messages")
}
