// Package pi reads the sessions of the pi coding agent.
//
// A session is a file of entries that form a tree. Every branch was billed, so all are read, in the
// order in which they were written, with a rewind wherever an entry does not follow the one before.
package pi

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const agentName = "pi"

// Agent describes pi.
func Agent() format.Agent {
	return format.Agent{
		Name:     agentName,
		Roots:    roots,
		Ignores:  ignores,
		Classify: classify,
		Formats:  []format.Format{{Name: "pi", Version: 2, Recognises: recognises, Records: format.Parse[entry](begin)}},
	}
}

func roots(home format.Home) []string {
	expand := func(dir string) string {
		if dir == "~" || strings.HasPrefix(dir, "~/") {
			return filepath.Join(home.Dir, dir[1:])
		}
		return dir
	}
	if sessions := home.Getenv("PI_CODING_AGENT_SESSION_DIR"); sessions != "" {
		return []string{expand(sessions)}
	}
	agent := cmp.Or(expand(home.Getenv("PI_CODING_AGENT_DIR")), filepath.Join(home.Dir, ".pi", "agent"))
	folders := []string{filepath.Join(agent, "sessions")}
	// A relative setting is relative to each project, and those are not known.
	if moved := expand(sessionDirSetting(agent)); filepath.IsAbs(moved) {
		folders = append(folders, moved)
	}
	return folders
}

// sessionDirSetting returns the folder that pi's settings name for sessions, or "".
func sessionDirSetting(agent string) string {
	file := filepath.Join(agent, "settings.json")
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	var settings struct {
		SessionDir string `json:"sessionDir"`
	}
	data, err := os.ReadFile(file)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil || format.Unmarshal(data, &settings) != nil {
		return ""
	}
	return settings.SessionDir
}

// ignores keeps a walk out of the keys, settings and packages in pi's folder. Sessions may have been
// moved to any other folder there, so those are entered, for their JSON lines alone.
func ignores(name string) bool {
	_, inside, found := strings.Cut(name, "/.pi/agent/")
	if !found || strings.HasPrefix(inside, "sessions/") {
		return false
	}
	if slices.Contains([]string{"bin", "extensions", "git", "npm", "prompts", "skills", "themes", "tools"}, inside) {
		return true
	}
	// A walk opens no file without an extension. The folder of a working directory ends in "--".
	ext := path.Ext(strings.TrimSuffix(strings.TrimSuffix(inside, ".gz"), ".zst"))
	return ext != "" && ext != ".jsonl" && !strings.HasSuffix(ext, "--")
}

func recognises(p format.Probe) bool {
	var e struct {
		Type      string `json:"type"`
		ID        string `json:"id"`
		Timestamp string `json:"timestamp"`
	}
	if p.Record == nil || format.Unmarshal(p.Record, &e) != nil || e.Timestamp == "" {
		return false
	}
	if e.Type == "session" {
		return e.ID != "" && format.HasField(p.Record, "cwd")
	}
	return e.ID != "" && format.HasField(p.Record, "parentId") &&
		format.HasField(p.Record, "message", "modelId", "thinkingLevel", "summary", "usage", "targetId", "customType")
}

func bucketOf(tool string) transcript.Bucket {
	switch tool {
	case "bash", "powershell":
		return transcript.BucketBash
	case "read":
		return transcript.BucketRead
	case "edit", "write":
		return transcript.BucketEdit
	case "grep", "find", "ls":
		return transcript.BucketSearch
	// The rest come from the usual extensions.
	case "web_search", "web_fetch":
		return transcript.BucketWeb
	case "todo":
		return transcript.BucketTask
	case "subagent":
		return transcript.BucketAgent
	}
	if format.MCPServer(tool) != "" {
		return transcript.BucketMCP
	}
	return transcript.BucketOther
}

func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := bucketOf(kind.Name)
	if bucket == transcript.BucketMCP {
		return bucket, format.MCPServer(kind.Name)
	}
	return bucket, arguments.Label(kind, bucket)
}
