package parse_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

func TestTimesAreReadInOtherSpellingsOrWarnedOf(t *testing.T) {
	stamp := regexp.MustCompile(`("timestamp": ?")(\d{4})-(\d\d)-(\d\d)T([\d:.]+)(Z|\+00:00)?"`)
	for _, name := range []string{"claude-tools", "codex-tools-direct", "pi-tools", "gestura-activity", "openswarm-alone"} {
		t.Run(name, func(t *testing.T) {
			loaded, err := parse.Load(t.Context(), parse.Options{Paths: []string{filepath.Join("../testdata/cases", name, "home")}})
			if err != nil {
				t.Fatal(err)
			}
			path := loaded.Transcripts[len(loaded.Transcripts)-1].Path
			data, err := os.ReadFile(path)
			if err != nil || !stamp.Match(data) {
				t.Fatalf("%s has no times: %v", path, err)
			}
			savedAs := func(spelling string) *transcript.Transcript {
				return loadOneFile(t, filepath.Base(path), stamp.ReplaceAllString(string(data), spelling))
			}
			clean := savedAs(`$1$2-$3-${4}T${5}Z"`)
			if got := savedAs(`$1$2-$3-$4 $5+0000"`); len(got.Problems) > 0 || !reflect.DeepEqual(timesIn(got), timesIn(clean)) {
				t.Errorf("with a space: %v at %v, want %v", got.Problems, timesIn(got), timesIn(clean))
			}
			for _, spelling := range []string{`$1$4/$3/$2 $5"`, `${1}9999-$3-${4}T${5}Z"`} {
				got := savedAs(spelling)
				if len(got.Problems) != 1 || got.Problems[0].Kind != "bad_time" || got.Problems[0].Line < 1 {
					t.Errorf("%s: %v", spelling, got.Problems)
				}
				if usageIn(got) != usageIn(clean) {
					t.Errorf("%s: counted %+v, want %+v", spelling, usageIn(got), usageIn(clean))
				}
			}
		})
	}
}

func timesIn(t *transcript.Transcript) (times []transcript.Time) {
	for _, thread := range t.Threads {
		times = append(times, thread.Start, thread.End)
		for _, call := range thread.Calls {
			times = append(times, call.Time)
		}
	}
	return times
}

func usageIn(t *transcript.Transcript) (tokens int64) {
	for _, thread := range t.Threads {
		for _, call := range thread.Calls {
			tokens += call.Usage.Prompt() + call.Usage.Output
		}
	}
	return tokens
}
