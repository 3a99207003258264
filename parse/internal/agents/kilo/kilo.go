// Package kilo describes Kilo, a fork of opencode: its own tools, and how to tell its records from opencode's.
package kilo

import (
	"path"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/dialects/opencode"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

const name = "kilo"

// Agent describes Kilo.
func Agent() format.Agent {
	return withTaskFolders(opencode.Agent(format.Writer{Agent: name, BucketOf: bucketOf, Claims: claims}, "KILO_DB"))
}

func bucketOf(tool string) transcript.Bucket {
	switch tool {
	case "background_process":
		return transcript.BucketBash
	case "kilo_local_recall", "codebase_search", "semantic_search":
		return transcript.BucketSearch
	case "goal", "board_post", "board_read", "plan_exit":
		return transcript.BucketTask
	case "schedule_wakeup":
		return transcript.BucketWait
	}
	return opencode.BucketOf(tool)
}

// firstRelease is the major version from which Kilo numbers its releases, far above opencode's.
const firstRelease = 7

// majorVersion matches a session's release, which is the first version in an export or a stream of events.
var majorVersion = format.Pattern(`"version":\s*"(\d+)`)

func isKiloRelease(head []byte) bool {
	match := majorVersion().FindSubmatch(head)
	if match == nil {
		return false
	}
	major, err := strconv.Atoi(string(match[1]))
	return err == nil && major >= firstRelease
}

func claims(p format.Probe) format.Claim {
	switch {
	case p.IsDir:
		if strings.HasSuffix(p.Path, "/"+name+"/storage") {
			return format.ByPath
		}
	case sqlite.IsDatabase(p.Head):
		if strings.HasPrefix(path.Base(p.Path), name) {
			return format.ByPath
		}
		if own, _ := sqlite.Inspect(p, isKiloDatabase); own { // the reader warns of one that cannot be opened
			return format.ByContent
		}
	case isKiloRelease(p.Head):
		return format.ByContent
	}
	return format.Unclaimed
}

// isKiloDatabase goes by the newest session, since either agent can import one of the other's.
func isKiloDatabase(db *sqlite.Snapshot) bool {
	const question = `SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'table' AND name GLOB 'kilo_*')
		OR coalesce((SELECT CAST(version AS INTEGER) FROM session ORDER BY rowid DESC LIMIT 1), 0) >= ?`
	var own bool
	return db.Each(sqlite.Ask(question, firstRelease), func() error { return nil }, &own) == nil && own
}
