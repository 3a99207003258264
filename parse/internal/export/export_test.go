package export_test

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/convo/convo/parse/internal/export"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func stored(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("../../../testdata/exports/v1.ndjson")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestWhatIsReadIsWrittenAgainTheSame(t *testing.T) {
	var again bytes.Buffer
	want := stored(t)
	if err := export.Write(&again, slices.Values(formattest.Threads(t, export.Agent(), want)), export.Options{WithText: true}); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(again.Bytes(), want) {
		t.Error("an export that was read and written again differs")
	}
}

func TestClearingsAreKept(t *testing.T) {
	want := []transcript.Clearing{{At: transcript.Mark{Calls: 2, Arrivals: 3}, Tools: []transcript.Key{{Hi: 1, Lo: 2}, {Lo: 3}}}}
	var data bytes.Buffer
	threads := []*transcript.Thread{{Agent: "test", ID: "s", Clearings: want}}
	if err := export.Write(&data, slices.Values(threads), export.Options{}); err != nil {
		t.Fatal(err)
	}
	if got := formattest.Threads(t, export.Agent(), data.Bytes())[0].Clearings; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzExport(f *testing.F) {
	lines := bytes.SplitAfter(stored(f), []byte("\n"))
	var seeds [][]byte
	for piece := range slices.Chunk(lines[1:], 40) {
		seeds = append(seeds, slices.Concat(lines[0], bytes.Join(piece, nil)))
	}
	formattest.Fuzz(f, export.Agent(), seeds...)
}
