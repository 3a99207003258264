package parse_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// A fileForm is one way in which the lines of a transcript come to be saved.
type fileForm struct {
	name string
	save func(t *testing.T, lines []string) string
	// badLine is where a warning is due, if anywhere.
	badLine int
	// altersText is set if excerpts and sizes may differ from the clean file's.
	altersText bool
}

func joinedAs(before, between, after string) func(*testing.T, []string) string {
	return func(_ *testing.T, lines []string) string { return before + strings.Join(lines, between) + after }
}

func writtenThrough(wrap func(io.Writer) io.WriteCloser) func(*testing.T, []string) string {
	return func(t *testing.T, lines []string) string {
		t.Helper()
		var b bytes.Buffer
		w := wrap(&b)
		_, err := io.WriteString(w, strings.Join(lines, "\r\n")+"\r\n")
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
}

func inUTF16(order unicode.Endianness) func(*testing.T, []string) string {
	return writtenThrough(func(w io.Writer) io.WriteCloser {
		return unicode.UTF16(order, unicode.UseBOM).NewEncoder().Writer(w).(io.WriteCloser)
	})
}

func eachLineAs(change func(line string) ([]byte, error)) func(*testing.T, []string) string {
	return func(t *testing.T, lines []string) string {
		t.Helper()
		var all []byte
		for _, line := range lines {
			changed, err := change(line)
			if err != nil {
				t.Fatal(err)
			}
			all = append(append(all, changed...), '\n')
		}
		return string(all)
	}
}

func prettyLine(line string) ([]byte, error) {
	var b bytes.Buffer
	err := json.Indent(&b, []byte(line), "", "  ")
	return b.Bytes(), err
}

func sortedKeys(line string) ([]byte, error) {
	var record any
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&record); err != nil {
		return nil, err
	}
	return json.Marshal(record)
}

func withinText(insert string) func(*testing.T, []string) string {
	return eachLineAs(func(line string) ([]byte, error) {
		return []byte(strings.ReplaceAll(line, " the ", " the "+insert)), nil
	})
}

func fileForms() []fileForm {
	return []fileForm{
		{name: "CRLF", save: joinedAs("", "\r\n", "\r\n")},
		{name: "UTF-8 mark", save: joinedAs("\ufeff", "\n", "\n")},
		{name: "UTF-16LE", save: inUTF16(unicode.LittleEndian)},
		{name: "UTF-16BE", save: inUTF16(unicode.BigEndian)},
		{name: "blank lines and spaces", save: joinedAs("\n", " \n\n\t", "\n\n")},
		{name: "sorted keys", save: eachLineAs(sortedKeys), altersText: true},
		{name: "pretty", save: eachLineAs(prettyLine)},
		{name: "array", save: joinedAs("[", ",", "]")},
		{name: "no final newline", save: joinedAs("", "\n", "")},
		{name: "torn tail", save: joinedAs("", "\n", "\n"+`{"type":"assis`)},
		{name: "NUL padding", save: joinedAs("", "\n\x00\x00", "\n"+strings.Repeat("\x00", 4096))},
		{name: "records on one line", save: joinedAs("", "", "\n")},
		{name: "banner", save: joinedAs("Reading prompt from stdin...\n", "\n", "\n")},
		{name: "bad UTF-8", save: withinText("\xff"), altersText: true},
		{name: "lone surrogate", save: withinText(`\ud83d`), altersText: true},
		{name: "gzip", save: writtenThrough(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })},
		{name: "zstd", save: writtenThrough(func(w io.Writer) io.WriteCloser {
			encoder, _ := zstd.NewWriter(w)
			return encoder
		})},
		{name: "each record glued to a cut line", badLine: 1, save: eachLineAs(func(line string) ([]byte, error) {
			return []byte(line[:len(line)/2] + line), nil
		})},
	}
}

func loadOneFile(t *testing.T, name, text string) *transcript.Transcript {
	t.Helper()
	res, err := parse.Load(t.Context(), parse.Options{FS: fstest.MapFS{name: {Data: []byte(text)}}, Paths: []string{name}})
	if err != nil || len(res.Transcripts) != 1 {
		t.Fatalf("got %+v, %v", res, err)
	}
	return res.Transcripts[0]
}

// billedIn returns what must survive any change to the text: each call's key and usage, and how
// many turns and tool uses there were.
func billedIn(t *transcript.Transcript) (usage map[transcript.Key]transcript.Usage, counts [2]int) {
	usage = map[transcript.Key]transcript.Usage{}
	for _, thread := range t.Threads {
		for _, call := range thread.Calls {
			usage[call.Key] = call.Usage
		}
		counts[0] += len(thread.Turns)
		counts[1] += len(thread.Tools)
	}
	return usage, counts
}

func TestEverydayFormsReadLikeTheCleanFile(t *testing.T) {
	cases := os.DirFS("../testdata/cases")
	for _, pattern := range []string{"claude-tools/home/.claude/projects/*/*.jsonl", "codex-tools-direct/home/.codex/sessions/*/*/*/*.jsonl"} {
		names, err := fs.Glob(cases, pattern)
		if err != nil || len(names) != 1 {
			t.Fatalf("%s: %v, %v", pattern, names, err)
		}
		data, err := fs.ReadFile(cases, names[0])
		if err != nil {
			t.Fatal(err)
		}
		name := "мои файлы/" + path.Base(names[0])
		clean := loadOneFile(t, name, string(data))
		for _, form := range fileForms() {
			t.Run(clean.Threads[0].Agent+"/"+form.name, func(t *testing.T) {
				form.compare(t, loadOneFile(t, name, form.save(t, strings.Split(strings.TrimSpace(string(data)), "\n"))), clean)
			})
		}
	}
}

func (form fileForm) compare(t *testing.T, got, clean *transcript.Transcript) {
	t.Helper()
	if warned := len(got.Problems) > 0; warned != (form.badLine > 0) || warned && got.Problems[0].Line != form.badLine {
		t.Errorf("problems: %v", got.Problems)
	}
	usage, counts := billedIn(got)
	wantUsage, wantCounts := billedIn(clean)
	if len(usage) == 0 || !reflect.DeepEqual(usage, wantUsage) || counts != wantCounts {
		t.Fatalf("got %d calls and %v turns and tools, want %d and %v", len(usage), counts, len(wantUsage), wantCounts)
	}
	if !form.altersText && !reflect.DeepEqual(got.Threads, clean.Threads) {
		t.Error("the threads differ in more than their bill")
	}
}

func TestOnlyAFileThatPromisedATranscriptIsSaidToBeNone(t *testing.T) {
	files := fstest.MapFS{
		"package.json": {Data: []byte(`{"name":"shop"}`)}, "other.jsonl": {Data: []byte(`{"level":"info"}` + "\n")},
		"notes.txt": {Data: []byte("Notes\n")}, "empty.jsonl": {}, "new.jsonl": {Data: []byte(`{"type":"us`)},
		"damaged.jsonl": {Data: []byte("\x01\x02\n")},
	}
	for name := range files {
		if got := loadOneFile(t, name, string(files[name].Data)); len(got.Threads) > 0 || len(got.Problems) != 1 || got.Problems[0].Kind != "not_transcript" {
			t.Errorf("%s, named: %+v", name, got)
		}
	}
	res, err := parse.Load(t.Context(), parse.Options{FS: files})
	if err != nil || len(res.Transcripts) != 1 || res.Transcripts[0].Path != "damaged.jsonl" {
		t.Errorf("in a walk: %+v, %v", res, err)
	}
}
