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

// differOnlyInID reports whether two names are the same but for the hexadecimal digits of a long id, as
// those of two sessions are. No agent ignores one such name and not the other.
func differOnlyInID(a, b string) bool {
	const shortestWithID = 28
	if len(a) != len(b) || len(a) < shortestWithID {
		return false
	}
	for i := range len(a) {
		if (!isHexDigit(a[i]) || !isHexDigit(b[i])) && a[i] != b[i] {
			return false
		}
	}
	return true
}

func isHexDigit(c byte) bool {
	// A test of one bit has no branch for random digits to mislead.
	const digits uint64 = (1<<10 - 1) | (1<<6-1)<<('a'-'0')
	return digits>>(c-'0')&1 != 0
}
