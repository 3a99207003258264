package parse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/index"
)

// A scope tells the entries that belong to today's roots. Those from a folder which still exists,
// but is not searched now, are kept and left out: CLAUDE_CONFIG_DIR then switches between
// profiles just as it does without a history. Those from a folder which no longer exists are always in.
type scope struct {
	roots []string
	known map[string]bool
}

func (t *tracker) scope() *scope { return &scope{roots: t.query.Roots, known: make(map[string]bool)} }

func (s *scope) includes(e *index.Entry) bool {
	included, known := s.known[e.Root]
	if !known {
		included = s.includesRoot(e.Root)
		s.known[e.Root] = included
	}
	return included || rootOf(e.Path, s.roots) != ""
}

func (s *scope) includesRoot(root string) bool {
	if root == "" || rootOf(root, s.roots) != "" {
		return true
	}
	info, err := os.Stat(root)
	return errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(s.roots, func(today string) bool {
		other, err := os.Stat(today)
		return err == nil && os.SameFile(info, other)
	})
}

// rootOf returns the first of the roots that is path or holds it, or "".
func rootOf(path string, roots []string) string {
	for _, root := range roots {
		rest, under := strings.CutPrefix(path, strings.TrimSuffix(root, string(filepath.Separator)))
		if under && (rest == "" || os.IsPathSeparator(rest[0])) {
			return root
		}
	}
	return ""
}
