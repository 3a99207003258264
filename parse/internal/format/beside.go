package format

import (
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SmallFile returns the text of a file that an agent keeps beside its sessions, such as the one that
// names their project. It is nil if the file cannot be read or is over 4 MiB.
func SmallFile(path string) []byte {
	const largest = 4 << 20
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return nil
	}
	return data
}

// Inside returns the part of a path below the last folder of a name, such as ".gemini", and whether
// the path has such a folder.
func Inside(path, folder string) (below string, found bool) {
	// A walk asks this about every file, so it builds no string.
	for at := 0; ; at++ {
		next := strings.Index(path[at:], folder)
		if next < 0 {
			return below, found
		}
		at += next
		if rest, isFolder := strings.CutPrefix(path[at+len(folder):], "/"); isFolder && (at == 0 || path[at-1] == '/') {
			below, found = rest, true
		}
	}
}

// SubagentID returns an ID for a subagent that is named after a tool use. Such a name is unique if it
// ends in a random part. One that a provider merely counted, such as "call_3", gets the beginning
// of its session's ID added.
func SubagentID(name, session string) string {
	const shortestRandom, sessionPart = 6, 8
	if suffix := name[strings.LastIndexAny(name, "-_:")+1:]; len(suffix) >= shortestRandom {
		return name
	}
	return name + "@" + session[:min(len(session), sessionPart)]
}
