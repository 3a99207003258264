package scan

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func pack(t *testing.T, packing, text string) string {
	t.Helper()
	var b bytes.Buffer
	var w io.Writer
	switch packing {
	case "gzip":
		w = gzip.NewWriter(&b)
	case "zstd":
		var err error
		if w, err = zstd.NewWriter(&b); err != nil {
			t.Fatal(err)
		}
	case "UTF-16LE":
		w = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Writer(&b)
	case "UTF-16BE":
		w = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Writer(&b)
	}
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.(io.Closer).Close()); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestPackings(t *testing.T) {
	s, text := newScanner(2, kib), numbered(300)
	want := summary(read(t, s, text))
	for name, data := range map[string]string{
		"gzip":            pack(t, "gzip", text),
		"zstd":            pack(t, "zstd", text),
		"UTF-16LE":        pack(t, "UTF-16LE", text),
		"UTF-16BE":        pack(t, "UTF-16BE", text),
		"UTF-16 in zstd":  pack(t, "zstd", pack(t, "UTF-16LE", text)),
		"two gzip pieces": pack(t, "gzip", text[:100]) + pack(t, "gzip", text[100:]),
		"two zstd pieces": pack(t, "zstd", text[:100]) + pack(t, "zstd", text[100:]),
	} {
		res, err := s.Read(t.Context(), format.Source{}, iotest.OneByteReader(strings.NewReader(data)))
		if err != nil || summary(res) != want || res.Checkpoint.Resumable || res.Incomplete {
			t.Errorf("%s: %v, %+v, %.80s", name, err, res, summary(res))
		}
	}
}

func TestTruncatedArchiveKeepsWhatItHas(t *testing.T) {
	for _, packing := range []string{"gzip", "zstd"} {
		data := pack(t, packing, numbered(20_000))
		res := read(t, newScanner(1, 64*kib), data[:len(data)*3/4])
		got := summary(res)
		if !strings.Contains(got, " 10000@10000 ") || !strings.HasSuffix(got, " incomplete@0") || len(res.Transcript.Problems) != 1 || !res.Incomplete {
			t.Errorf("%s: ...%s", packing, got[max(0, len(got)-80):])
		}
	}
}

func TestCheckpoint(t *testing.T) {
	for data, want := range map[string]Checkpoint{
		"A\nB\n":          {Resumable: true, Offset: 16, Line: 3},
		"A\nB":            {Resumable: true, Offset: 15, Line: 2},
		"A\n{\"n\":":      {Resumable: true, Offset: 8, Line: 2},
		"A\n\x00\x00":     {Resumable: true, Offset: 8, Line: 2},
		"\ufeffA\r\n":     {Resumable: true, Offset: 12, Line: 2},
		"A\n{\"x\":\nB\n": {Resumable: false},
		"A\nbad\nB\n":     {Resumable: true, Offset: 20, Line: 4},
		"[A]":             {Resumable: false},
		"{\n\"n\":1}":     {Resumable: false},
	} {
		got := read(t, newScanner(1, kib), expand(data)).Checkpoint
		if got.Resumable != want.Resumable || got.Offset != want.Offset || got.Line != want.Line || got.Format != "toy" {
			t.Errorf("%q: got %+v, want %+v", data, got, want)
		}
	}
}

func TestStaleCheckpoint(t *testing.T) {
	s := newScanner(1, kib)
	for name, spoil := range map[string]func(*Checkpoint){
		"format":  func(c *Checkpoint) { c.Format = "other" },
		"version": func(c *Checkpoint) { c.Version++ },
		"state":   func(c *Checkpoint) { c.State = []byte("?") },
	} {
		res := read(t, s, numbered(1))
		spoil(&res.Checkpoint)
		if _, err := s.Resume(t.Context(), format.Source{}, strings.NewReader(""), res.Transcript, res.Checkpoint); !errors.Is(err, errStale) {
			t.Errorf("another %s: %v", name, err)
		}
	}
}

func TestUnrecognised(t *testing.T) {
	for data, want := range map[string]Reason{
		"": Empty, "\n \n": Empty, `{"n":1,"te`: Unfinished, "# Notes\n": NoRecords, "{broken}\n": NoRecords,
		"\x89PNG\r\n\x1a\n\x00": NoRecords, `{"name":"app"}`: Foreign, "{\n  \"a\": {\n  }\n}\n": Foreign,
		"SQLite format 3\x00\n{\"n\":1}\n": Database,
	} {
		if res := read(t, newScanner(1, kib), data); res.Unrecognised != want || res.Format != nil || summary(res) != "" {
			t.Errorf("%q: got %q %s, want %q", data, res.Unrecognised, summary(res), want)
		}
	}
}

func TestDocumentKnownByItsPlace(t *testing.T) {
	agent := toy()
	agent.Formats[0].Recognises = func(format.Probe) bool { return true }
	for data, want := range map[string]string{"": "incomplete@0", `{"n":1,`: "incomplete@0", "{\n\"n\":1,\n": "incomplete@0", "{\n?\n}\n": "bad_line@1"} {
		if res := read(t, New([]format.Agent{agent}, 1), data); summary(res) != want || !res.Incomplete || res.Checkpoint.Resumable {
			t.Errorf("%q: got %s, %+v", data, summary(res), res)
		}
	}
}

// endless repeats its byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	long := `{"n":9,"text":"` + strings.Repeat("x", 10*kib) + "\"}\n"
	text := func(data string) io.Reader { return strings.NewReader(expand(data)) }
	for _, test := range []struct {
		name   string
		source io.Reader
		want   string
		cause  error
	}{
		{"long line", text("A\n" + long + "C\n"), "1@1 3@3 bad_line@2", errLongRecord},
		{"long first line", text("\n" + long + "C\n"), "3@3 bad_line@2", errLongRecord},
		{"long document", text("{\n\"x\":[\n" + strings.Repeat("A,\n", kib) + "A]}"), "bad_line@1 unreadable@0", errLongRecord},
		{"endless line", endless(0), "bad_line@1 unreadable@0", errLongRecord},
		{"bomb", strings.NewReader(pack(t, "zstd", expand("A")+strings.Repeat("\n", 8*mib))), "1@1 unreadable@0", errExpansion},
		{"failing disk", io.MultiReader(text("A\n"), iotest.ErrReader(io.ErrClosedPipe)), "1@1 unreadable@0", io.ErrClosedPipe},
	} {
		s := newScanner(1, kib)
		s.limits.record, s.limits.expansion = 4*kib, 64*kib
		res, err := s.Read(t.Context(), format.Source{}, test.source)
		if err != nil || summary(res) != test.want || !strings.Contains(res.Transcript.Problems[0].Message, test.cause.Error()) {
			t.Errorf("%s: %v, %s, %v", test.name, err, summary(res), res.Transcript.Problems)
		}
	}
}

func TestReadingStopsAfterTooManyBadLines(t *testing.T) {
	s := newScanner(1, kib)
	s.limits.badLines = 10
	res := read(t, s, expand("A\n"+strings.Repeat("x\n", 8*kib)+"C\n"))
	problems := res.Transcript.Problems
	if len(problems) != 2 || !strings.Contains(problems[1].Message, errBadLines.Error()) || res.Checkpoint.Resumable {
		t.Errorf("got %v, %+v", problems, res.Checkpoint)
	}
}

func TestTinyRecordsAreAllCountedAndFewAreHeld(t *testing.T) {
	const count = 20 * maxBatch
	res := read(t, newScanner(2, 64*kib), expand("A\n")+strings.Repeat("{}\n", count))
	if got := res.Transcript.Threads[0].Window; got != count+1 || len(res.Transcript.Problems) > 0 {
		t.Errorf("%d records, and %v", got, res.Transcript.Problems)
	}

	reader, err := toy().Formats[0].Records.Begin(format.Source{}, new(transcript.Transcript), nil)
	if err != nil {
		t.Fatal(err)
	}
	dense := chunk{lines: bytes.Repeat([]byte("{}\n"), count), batch: boundedReader{reader}.NewBatch()}
	if dense.decode(new(jsonl.Cursor)) || dense.records != maxBatch {
		t.Errorf("a chunk holds %d records", dense.records)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := newScanner(2, kib).Read(ctx, format.Source{}, io.MultiReader(strings.NewReader(numbered(1)), endless('\n')))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
