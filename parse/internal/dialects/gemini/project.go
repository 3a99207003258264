package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/format"
)

// findProject returns the working directory of a session's file, or "". A session has only the hash
// of that directory. Newer releases name it in the project's folder, and list all in projects.json.
func findProject(file, hash string) string {
	chats := strings.LastIndex(file, "/chats/")
	if chats < 0 {
		return ""
	}
	folder := file[:chats]
	if root := strings.TrimSpace(string(format.SmallFile(path.Join(folder, ".project_root")))); root != "" {
		return root
	}
	var registry struct {
		Projects map[string]string `json:"projects"`
	}
	if format.Unmarshal(format.SmallFile(path.Join(folder, "..", "..", "projects.json")), &registry) != nil {
		return ""
	}
	for directory := range registry.Projects {
		if hasHash(directory, hash) {
			return directory
		}
	}
	return ""
}

func hasHash(directory, hash string) bool {
	sum := sha256.Sum256([]byte(directory))
	return hex.EncodeToString(sum[:]) == hash
}

// projectAbove returns the folder with a hash, if it is a path that a tool worked on or lies above it.
func projectAbove(file, hash string) string {
	const longestPath = 4096
	for len(file) > 0 && len(file) <= longestPath {
		if hasHash(file, hash) {
			return file
		}
		file = file[:max(0, strings.LastIndexAny(file, `/\`))]
	}
	return ""
}

var workspace = format.Pattern(`(?m)(?:Workspace Directories:\**\s*-|working in the directory:) (.+)$`)

// listedDirectory returns the first directory that the client's opening message names, or "".
func listedDirectory(sessionContext string) string {
	if found := workspace().FindStringSubmatch(sessionContext); found != nil {
		return strings.TrimSpace(found[1])
	}
	return ""
}
