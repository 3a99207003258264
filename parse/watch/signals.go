package watch

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// signals gathers the reasons to scan. An event is only such a reason: what has changed is for
// the scan to find, so a lost, repeated or late event does no harm.
type signals struct {
	// ready holds a value while there is a reason that has not been taken.
	ready chan struct{}
	// events is nil where the system gives none, or has no room for more folders.
	events *fsnotify.Watcher

	mu sync.Mutex
	// files were written to. tree is true if anything came, went or may have been missed.
	files map[string]bool
	tree  bool
}

// newSignals asks for events only on Linux and Windows. On macOS and the BSDs fsnotify uses kqueue,
// for which it opens every file in a watched folder. That would run out of descriptors, and would
// open credentials such as ~/.codex/auth.json. Those systems are polled.
func newSignals(system string) *signals {
	s := &signals{ready: make(chan struct{}, 1), files: make(map[string]bool)}
	if system != "linux" && system != "windows" {
		return s
	}
	if events, err := fsnotify.NewWatcher(); err == nil {
		s.events = events
		go s.relay(events)
	}
	return s
}

func (s *signals) relay(events *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-events.Events:
			switch {
			case !open:
				return
			case event.Op&^(fsnotify.Write|fsnotify.Chmod) == 0:
				s.written(filepath.Clean(event.Name))
			default:
				s.rearranged()
			}
		case _, open := <-events.Errors:
			if !open {
				return
			}
			// The queue has overflowed, or something as bad.
			s.rearranged()
		}
	}
}

func (s *signals) written(path string) { s.note(func() { s.files[path] = true }) }
func (s *signals) rearranged()         { s.note(func() { s.tree = true }) }

func (s *signals) note(reason func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reason()
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

func (s *signals) take() (written []string, rearranged bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.ready:
	default:
	}
	written, rearranged = slices.Collect(maps.Keys(s.files)), s.tree
	s.files, s.tree = make(map[string]bool), false
	return written, rearranged
}

// listen asks for the events of folders, and reports whether any is new. When the system runs out
// of watches or descriptors it gives them all back, since reading needs some too.
func (s *signals) listen(folders []string) (added bool) {
	if s.events == nil {
		return false
	}
	heard := make(map[string]bool)
	for _, folder := range s.events.WatchList() {
		heard[folder] = true
	}
	for _, folder := range folders {
		if heard[filepath.Clean(folder)] {
			continue
		}
		switch err := s.events.Add(folder); {
		case err == nil:
			added = true
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
			s.close()
			return true
		}
	}
	return added
}

func (s *signals) isDeaf() bool { return s.events == nil }

func (s *signals) close() {
	if s.events != nil {
		s.events.Close()
		s.events = nil
	}
}
