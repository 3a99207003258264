package parse

import (
	"os"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/reconcile"
)

// retire keeps what e knew, if anything, as gone.
func (t *tracker) retire(file *trackedFile, e *index.Entry) {
	if e, err := t.open(e); err != nil {
		t.commit(file, reconcile.Retire(e, nil))
	} else {
		t.commit(file, reconcile.Retire(e, e.Transcript.Threads))
	}
}

func (t *tracker) retireAll(file *trackedFile, entries map[index.Name]*index.Entry) {
	for _, e := range entries {
		t.retire(file, e)
	}
}

// retireMissing deals with the sources that the walk did not meet.
func (t *tracker) retireMissing() {
	missing := t.missingEntries()
	if len(missing) == 0 {
		return
	}
	byContent := t.liveByContent()
	for _, e := range missing {
		// A thread may take its ID from its file's name, so a renamed file is known by its bytes.
		if renamed := byContent[contentOf(e)]; renamed != nil && e.Stat.Size > 0 {
			if both, _, err := t.openAll([]*index.Entry{renamed, e}); err == nil && reconcile.CoversRenamed(both[0], both[1]) {
				t.commit(t.files[e.Name.File], reconcile.Retire(both[1], nil, renamed))
				continue
			}
		}
		t.retire(t.files[e.Name.File], e)
	}
}

func (t *tracker) missingEntries() (missing []*index.Entry) {
	scope := t.scope()
	for _, file := range t.files {
		if file.found {
			continue
		}
		file.failure = nil
		for _, e := range file.entries {
			if !e.Gone && e.Format != readingsFormat && scope.includes(e) && !t.cameAfterWalk(e.Path) {
				missing = append(missing, e)
			}
		}
	}
	return missing
}

type content struct {
	size   int64
	digest uint64
}

func contentOf(e *index.Entry) content { return content{e.Stat.Size, e.Digest} }

func (t *tracker) liveByContent() map[content]*index.Entry {
	entries := make(map[content]*index.Entry)
	for _, file := range t.files {
		if e := file.live(); e != nil && file.found {
			entries[contentOf(e)] = e
		}
	}
	return entries
}

// cameAfterWalk tells a file that another convo has stored since it appeared a moment ago.
func (t *tracker) cameAfterWalk(path string) bool {
	info, err := find.InfoOf(os.Lstat(path))
	if err != nil {
		return false
	}
	return max(info.Modified, info.Changed) >= t.walked.Add(-clockTick).UnixNano()
}
