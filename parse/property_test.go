package parse

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// TestMain fixes the seed, so that every run tries the same cases. -rapid.seed=0 tries new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// A story is a case whose files are written bit by bit.
type story struct {
	*world
	trial *rapid.T
	paths []string
	whole map[string][]byte
}

// drawStory starts with some beginning of each file. Databases and trees have tests of their own.
func drawStory(t *testing.T, trial *rapid.T) *story {
	cases, err := os.ReadDir(casesDir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range cases {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), "opencode") {
			names = append(names, entry.Name())
		}
	}
	s := &story{world: worldIn(trial, t.TempDir(), rapid.SampledFrom(names).Draw(trial, "case")), trial: trial, whole: map[string][]byte{}}
	// An editor describes a workspace once, before it has any session.
	s.paths = slices.DeleteFunc(s.files(), func(path string) bool { return filepath.Base(path) == "workspace.json" })
	for _, path := range s.paths {
		s.whole[path] = s.read(path)
		s.write(path, "")
		s.grow(path)
	}
	return s
}

// drawCut draws a share and not an offset, since rapid favours small numbers.
func (s *story) drawCut(data []byte) int {
	cut := int(transcript.KeyOf([]byte{rapid.Byte().Draw(s.trial, "cut")}).Lo % uint64(len(data)+1))
	if end := bytes.IndexByte(data[cut:], '\n'); end >= 0 {
		// The places beside a line's end are the tricky ones.
		return cut + rapid.SampledFrom([]int{0, end, end + 1}).Draw(s.trial, "shift")
	}
	return cut
}

func (s *story) grow(path string) {
	have, _ := os.ReadFile(path)
	if rest, begins := bytes.CutPrefix(s.whole[path], have); begins {
		s.append(path, string(rest[:s.drawCut(rest)]))
	}
}

func (s *story) disturb(path string) {
	whole := s.whole[path]
	switch rapid.SampledFrom([]string{"grow", "finish", "truncate", "drop lines", "delete", "move"}).Draw(s.trial, "action") {
	case "grow":
		s.grow(path)
	case "finish":
		s.write(path, string(whole))
	case "truncate":
		s.write(path, string(whole[:s.drawCut(whole)]))
	case "drop lines":
		from := bytes.LastIndexByte(whole[:s.drawCut(whole)], '\n') + 1
		to := bytes.LastIndexByte(whole[:from+s.drawCut(whole[from:])], '\n') + 1
		s.write(path, string(slices.Concat(whole[:from], whole[max(from, to):])))
	case "delete":
		s.must(os.RemoveAll(path))
	case "move":
		if data, err := os.ReadFile(path); err == nil {
			s.write(filepath.Join(filepath.Dir(path), "moved", filepath.Base(path)), string(data))
			s.must(os.Remove(path))
		}
	}
}

func TestHistoryEqualsAFreshRunWhileFilesGrow(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(trial *rapid.T) {
		s := drawStory(t, trial)
		// Copilot's events are read together with its database, which is never seen half-written.
		for _, path := range s.paths {
			if filepath.Base(path) == "session-store.db" {
				s.write(path, string(s.whole[path]))
			}
		}
		for range 3 {
			s.assertLikeFresh()
			for _, path := range s.paths {
				s.grow(path)
			}
		}
		for _, path := range s.paths {
			s.append(path, string(s.whole[path][len(s.read(path)):]))
		}
		s.assertLikeFresh()
	})
}

// billedIDs returns the ids of the calls in the ledger, and fails if one is there twice.
func billedIDs(t *rapid.T, transcripts []*transcript.Transcript) map[string]bool {
	view, err := analyze.Select(ledger.New(transcripts, ledger.Options{}), analyze.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	ids := map[string]bool{}
	for _, call := range view.Calls(analyze.All).Top {
		if call.Grain == "call" {
			if ids[call.ID] {
				t.Fatalf("call %s is counted twice", call.ID)
			}
			ids[call.ID] = true
		}
	}
	return ids
}

func TestHistoryHoldsEachCallThatItSawOnce(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(trial *rapid.T) {
		s := drawStory(t, trial)
		seen := map[string]bool{}
		for range 6 {
			assertFamiliesApart(trial, s.open(s.options(s.history())))
			maps.Copy(seen, billedIDs(trial, s.fresh()))
			if held := billedIDs(trial, s.load()); !maps.Equal(held, seen) {
				trial.Fatalf("the history holds\n%v\nbut saw\n%v", slices.Sorted(maps.Keys(held)), slices.Sorted(maps.Keys(seen)))
			}
			for range min(3, len(s.paths)) {
				s.disturb(rapid.SampledFrom(s.paths).Draw(trial, "file"))
			}
		}
	})
}
