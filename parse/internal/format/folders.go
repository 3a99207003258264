package format

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Subfolders returns the folders in dir whose names begin with prefix, such as an agent's profiles.
// A link is taken to be one. A dir that cannot be read has none.
func Subfolders(dir, prefix string) []string {
	entries, _ := os.ReadDir(dir)
	var folders []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), prefix) {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

// Expand returns a path with the home folder in place of a leading "~".
func (h Home) Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(h.Dir, path[1:])
	}
	return path
}

// Apps returns the folder in which desktop applications keep their files. Only Linux and its like have
// several, so the caller names one: an XDG variable, and its default below the home folder.
func (h Home) Apps(variable string, usual ...string) string {
	switch h.OS {
	case "darwin":
		return filepath.Join(h.Dir, "Library", "Application Support")
	case "windows":
		return cmp.Or(h.Getenv("APPDATA"), filepath.Join(h.Dir, "AppData", "Roaming"))
	default:
		return cmp.Or(h.Getenv(variable), filepath.Join(h.Dir, filepath.Join(usual...)))
	}
}
