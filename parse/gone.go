package parse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// gone returns the entry that keeps some of e's threads once its source no longer says them.
func gone(e *index.Entry, threads []*transcript.Thread) *index.Entry {
	return e.With(&transcript.Transcript{Path: e.Transcript.Path, Part: e.Transcript.Part, Gone: true, Threads: threads})
}

// retire keeps what e knew, if anything, as gone.
func (t *tracker) retire(h *holding, e *index.Entry, threads []*transcript.Thread, needs ...*index.Entry) {
	change := index.Change{Drop: []*index.Entry{e}, Needs: needs}
	if len(threads) > 0 {
		change.Add = []*index.Entry{gone(e, threads)}
	}
	t.commit(h, change)
}

func (t *tracker) retireAll(h *holding, entries map[index.Name]*index.Entry) {
	for _, e := range entries {
		t.retire(h, e, e.Transcript.Threads)
	}
}

// retireMissing deals with the sources that the walk did not meet.
func (t *tracker) retireMissing() {
	scope := t.scope()
	var missing []*index.Entry
	for _, h := range t.holdings {
		if h.found {
			continue
		}
		h.failure = nil
		for _, e := range h.entries {
			if !e.Transcript.Gone && scope.includes(e) && !t.cameAfterWalk(e.Transcript.Path) {
				missing = append(missing, e)
			}
		}
	}
	if len(missing) == 0 {
		return
	}
	moved := t.byContent()
	for _, e := range missing {
		// A thread may take its ID from its file's name, so a renamed file is known by its bytes.
		if twin := moved[contentOf(e)]; twin != nil && e.Stat.Size > 0 && coversAll(twin, e) {
			t.retire(t.holdings[e.Name.File], e, nil, twin)
		} else {
			t.retire(t.holdings[e.Name.File], e, e.Transcript.Threads)
		}
	}
}

type content struct {
	size   int64
	digest uint64
}

func contentOf(e *index.Entry) content { return content{e.Stat.Size, e.Digest} }

func (t *tracker) byContent() map[content]*index.Entry {
	entries := make(map[content]*index.Entry)
	for _, h := range t.holdings {
		if e := h.live(); e != nil && h.found {
			entries[contentOf(e)] = e
		}
	}
	return entries
}

// cameAfterWalk tells a file that another convo has stored since it appeared a moment ago.
func (t *tracker) cameAfterWalk(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	stat := statOf(info)
	return max(stat.Modified, stat.Changed) >= t.walked.Add(-clockTick).UnixNano()
}

// A scope tells the entries that belong to today's roots. Those from a folder which still exists,
// but is not searched now, are kept and left out: CLAUDE_CONFIG_DIR then switches between
// profiles just as it does without a history. Those from a folder which is no more are always in.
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
	return included || rootOf(e.Transcript.Path, s.roots) != ""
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
