package find

import (
	"path"
	"strings"
)

// extension returns a name's extension in lower case, looking through that of compression.
func extension(name string) string {
	ext := strings.ToLower(path.Ext(name))
	if ext == ".gz" || ext == ".zst" || ext == ".zstd" {
		return strings.ToLower(path.Ext(name[:len(name)-len(ext)]))
	}
	return ext
}

// isPlausible reports whether a name has the extension of a transcript. Saved output has looser names, and is
// looked for only in folders that the user named.
func isPlausible(name string, inNamed bool) bool {
	switch extension(name) {
	case ".jsonl", ".ndjson", ".json", ".record", ".db":
		return true
	case ".log", ".txt":
		return inNamed
	}
	return false
}

// PromisesLines reports whether the source's name says that it holds JSON lines, so that it is
// damaged if it has none.
func (s *Source) PromisesLines() bool {
	ext := extension(s.Full)
	return ext == ".jsonl" || ext == ".ndjson"
}
