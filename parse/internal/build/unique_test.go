package build

import (
	"slices"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func TestEqualFactsAreNumberedAlikeAfterAResume(t *testing.T) {
	read := new(transcript.Transcript)
	for _, step := range [][2][]string{{{"a", "a", "b", "a"}, {"a", "a#2", "b", "a#3"}}, {{"b", "a"}, {"b#2", "a#4"}}} {
		b := NewThreads(format.Source{}, read, "agent").Named("thread")
		var got []string
		for _, content := range step[0] {
			id, key := b.UniqueKey(Turns, []byte(content))
			b.AddTurn(transcript.Turn{Key: key})
			got = append(got, string(id))
		}
		if !slices.Equal(got, step[1]) {
			t.Errorf("the ids are %q, want %q", got, step[1])
		}
	}
}
