package scan

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// writersOfToy are a fork of the toy agent, which marks its files and has a folder of its own, and the original.
func writersOfToy() []format.Agent {
	fork, original := toy(), toy()
	fork.Name, fork.Formats[0].Name = "fork", "fork"
	fork.Formats[0].Dialect, original.Formats[0].Dialect = "toy", "toy"
	fork.Formats[0].Claims = func(p format.Probe) format.Claim {
		switch {
		case bytes.Contains(p.Head, []byte(`"fork":true`)):
			return format.ByContent
		case strings.Contains(p.Path, "/.fork/"):
			return format.ByPath
		}
		return format.Unclaimed
	}
	return []format.Agent{fork, original}
}

func TestASharedDialectGoesByContentAndThenByPath(t *testing.T) {
	const plain, marked = `{"n":1}` + "\n", `{"n":1}` + "\n" + `{"n":2,"fork":true}` + "\n"
	for _, test := range []struct{ path, data, want string }{
		{"/h/a.jsonl", plain, "toy"}, {"/h/.fork/a.jsonl", plain, "fork"}, {"/h/a.jsonl", marked, "fork"},
	} {
		// The first size is of a file that has only its first line so far.
		res, err := New(writersOfToy(), 1).grow(format.Source{Path: test.path}, []byte(test.data), []int{len(plain)})
		if err != nil || res.Agent.Name != test.want {
			t.Errorf("%s with %q is %+v's, want %s's: %v", test.path, test.data, res.Agent, test.want, err)
		}
	}
}

func TestAFormatThatIsNotJSONGetsPlainText(t *testing.T) {
	sheet := format.Format{
		Recognises: func(p format.Probe) bool { return bytes.HasPrefix(p.Head, []byte("Date,")) },
		Text: func(_ format.Source, text io.Reader, into *transcript.Transcript) error {
			rows, err := csv.NewReader(text).ReadAll()
			for _, row := range rows {
				into.Threads = append(into.Threads, &transcript.Thread{ID: row[0]})
			}
			return err
		},
	}
	const rows = 100_000
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, byteOrderMark+"Date,Model\r\n"+strings.Repeat("today,m\r\n", rows)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	s := New([]format.Agent{toy(), {Formats: []format.Format{sheet}}}, 1)
	if got := read(t, s, packed.String()).Transcript; len(got.Threads) != 1+rows || got.Threads[0].ID != "Date" || len(got.Problems) > 0 {
		t.Errorf("read %d rows, with problems %+v", len(got.Threads), got.Problems)
	}
	if got := read(t, s, "Date,Model\n\"open\n").Transcript; len(got.Problems) != 1 {
		t.Errorf("a broken sheet gives %+v", got.Problems)
	}
}
