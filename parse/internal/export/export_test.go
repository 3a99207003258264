package export_test

import (
	"bytes"
	"os"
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
	if err := export.Write(&again, slices.Values(formattest.Threads(t, export.Agent(), want)), transcript.Stamp{}, true); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(again.Bytes(), want) {
		t.Error("an export that was read and written again differs")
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
