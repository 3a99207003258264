// Package pi knows the pi coding agent: its folders, its settings and its tools. Its sessions are
// read by the dialect of the same name.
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
	dialect "github.com/convo/convo/parse/internal/dialects/pi"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Agent describes pi.
func Agent() format.Agent {
	const name = "pi"
	tools := buckets()
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: tools.Classify,
		Formats:  []format.Format{dialect.Variant{Writer: format.Writer{Agent: name, BucketOf: tools.Of}}.Format()},
	}
}

func roots(home format.Home) []string {
	if sessions := home.Getenv("PI_CODING_AGENT_SESSION_DIR"); sessions != "" {
		return []string{home.Expand(sessions)}
	}
	agent := cmp.Or(home.Expand(home.Getenv("PI_CODING_AGENT_DIR")), filepath.Join(home.Dir, ".pi", "agent"))
	folders := []string{filepath.Join(agent, "sessions")}
	// A relative setting is relative to each project, and those are not known.
	if moved := home.Expand(sessionDirSetting(agent)); filepath.IsAbs(moved) {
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

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"bash", "powershell"},
		transcript.BucketRead:   {"read"},
		transcript.BucketEdit:   {"edit", "write"},
		transcript.BucketSearch: {"grep", "find", "ls"},
		// The rest come from the usual extensions.
		transcript.BucketWeb:   {"web_search", "web_fetch"},
		transcript.BucketTask:  {"todo"},
		transcript.BucketAgent: {"subagent"},
	})
}
