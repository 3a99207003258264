package scan

import (
	"reflect"
	"strings"
	"testing"
)

// framings use the words of summary. A, B and C stand for the records 1, 2 and 3.
var framings = []struct{ name, data, want string }{
	{"clean", "A\nB\n", "1@1 2@2"},
	{"CRLF", "A\r\nB\r\n", "1@1 2@2"},
	{"CR alone", "A\rB\r", "1@1 2@1"},
	{"byte order marks", "\ufeffA\n\ufeffB\n", "1@1 2@2"},
	{"blank lines and spaces", "\n \t\n  A \n\n{ \"x\" : 0 , \"n\" : 2 }\n\n", "1@3 2@5"},
	{"no final newline", "A\nB", "1@1 2@2"},
	{"two on a line", "AB C\n", "1@1 2@1 3@1"},
	{"NUL padding", "A\n\x00\x00\x00B\n\x00\x00", "1@1 2@2"},
	{"banner", "Reading prompt\n[INFO] ready {ok}\nA\n", "1@3"},
	{"server-sent events", "event: x\ndata: A\n\n: heartbeat\nid: 7\ndata:B\n", "1@2 2@6"},
	{"foreign record first", "{\"x\":1}\nB\n", "0@1 2@2"},

	{"torn tail", "A\n{\"n\":2,\"text\":\"ab", "1@1"},
	{"torn tail with padding", "A\n{\"n\":2,\"text\":\"ab\x00\x00", "1@1"},
	{"torn after a nested object", "A\n{\"x\":B", "1@1"},
	{"broken tail", "A\n{\"n\":2]", "1@1 bad_line@2"},
	{"cut last line", "A\n{\"n\":2,\n", "1@1 bad_line@2"},
	{"cut line", "A\n{\"n\":2,\"text\":\"ab\nC\n", "1@1 3@3 bad_line@2"},
	{"cut before a value", "A\n{\"x\":\nB\nC\n", "1@1 2@3 3@4 bad_line@2"},
	{"cut before the last line", "A\n{\"x\":[\nB", "1@1 2@3 bad_line@2"},
	{"cut after its brace", "A\n{\nB\n", "1@1 2@3 bad_line@2"},
	{"cut first line", "xt\":\"ab\"}\nB\n", "2@2 bad_line@1"},
	{"repeats fold", "A\nnonsense\nB\nmore\n", "1@1 2@3 bad_line@2*2"},
	{"no object", "A\n42\n[1]\nB\n", "1@1 2@4 bad_line@2*2"},
	{"refused by the parser", "A\n{\"n\":-1}{\"n\":\"2\"}C\n", "1@1 3@2 bad_line@2 bad_line@2"},
	{"too deep", "A\n{\"x\":" + strings.Repeat("[", 1001) + "\nC\n", "1@1 3@3 bad_line@2"},

	{"glued in a string", "A\n{\"text\":\"abB\r\nC\n", "1@1 2@2 3@3 bad_line@2"},
	{"glued in an escape", "A\n{\"text\":\"\\{\"n\":2,\"text\":\"}\\\\\\\"{\\\\\"}\n", "1@1 2@2 bad_line@2"},
	{"glued as a value", "A\n{\"x\":B\n", "1@1 2@2 bad_line@2"},
	{"glued after padding", "A\n{\"n\":7\x00\x00B\n", "1@1 2@2 bad_line@2"},
	{"two glued", "{\"x\":{\"y\":1}AB\n", "1@1 2@1 bad_line@1"},
	{"glued at the end", "A\n{\"text\":\"abB", "1@1 2@2 bad_line@2"},
	{"glued to a banner", "ready: A\nB\n", "1@1 2@2 bad_line@1"},
	{"nested object is no record", "A\n{\"n\":2,\"x\":{\"y\":1}\nC\n", "1@1 3@3 bad_line@2"},

	{"indented", "{\n  \"n\": 1,\n  \"x\": [\n    {\n    }\n  ]\n}\n{\r\n  \"n\": 2\r\n}\r\nC\n", "1@1 2@8 3@11"},
	{"indented after lines", "A\nB\n{\n  \"n\": 3\n}\n", "1@1 2@2 3@3"},
	{"wrapped", "{ \"x\": 1,\n  \"n\": 1 }\nB\n", "1@1 2@3"},
	{"indented and broken", "{\n  \"n\": oops,\n  \"x\": [\n    C\n  ]\n}\n{\n  \"n\": 2\n}\n", "2@7 bad_line@1"},
	{"indented and torn", "{\n  \"n\": 1\n}\n{\n  \"x\": [\n    C\n", "1@1"},
	{"half a document", "{\n  \"n\": 1,\n  \"x\": [\n    C\n", "incomplete@0"},
	{"array", "[A,B]\n[C]", "1@1 2@1 3@2"},
	{"indented array", "[\n  {\n    \"n\": 1\n  },\n  {\n    ?\n  },\n  C\n]\n", "1@2 3@8 bad_line@5"},
	{"torn array", "[A,B,{\"n\"", "1@1 2@1 incomplete@0"},
	{"array cut between records", "[A,B", "1@1 2@1 incomplete@0"},
}

func expand(data string) string {
	data = strings.ReplaceAll(data, "A", `{"n":1}`)
	return strings.NewReplacer("B", `{"n":2}`, "C", `{"n":3}`).Replace(data)
}

func TestFraming(t *testing.T) {
	for _, test := range framings {
		t.Run(test.name, func(t *testing.T) {
			data := expand(test.data)
			if got := summary(read(t, newScanner(1, 4*kib), data)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			for cut := range min(len(data), 100) {
				checkAnyWay(t, data, cut)
			}
		})
	}
}

// checkAnyWay holds a read that is resumed at cut, and reads in small blocks, to a plain one.
func checkAnyWay(t *testing.T, data string, cut int) {
	t.Helper()
	want := read(t, newScanner(1, len(data)+1), data)
	ways := map[string]Result{
		"in blocks": read(t, newScanner(1, 16+cut), data),
		"shared":    read(t, newScanner(3, 16+cut), data),
		"resumed":   read(t, newScanner(1, len(data)+1), data, cut),
	}
	for way, got := range ways {
		if !reflect.DeepEqual(got.Transcript, want.Transcript) || got.Incomplete != want.Incomplete {
			t.Fatalf("%q %s at %d: got %s %v, want %s %v", data, way, cut, summary(got), got.Transcript.Problems, summary(want), want.Transcript.Problems)
		}
	}
}

func FuzzFraming(f *testing.F) {
	for _, test := range framings {
		f.Add(test.data, uint8(9))
	}
	f.Fuzz(func(t *testing.T, data string, cut uint8) {
		// Two clean lines keep compression out, and give the other workers something to join.
		data = expand("A\nA\n" + data)
		checkAnyWay(t, data, int(cut)%len(data))
	})
}

func FuzzCutLine(f *testing.F) {
	f.Add(`{"n":9,"x":{"y":[1,{"z":"a\"b"}]}}`, uint8(20))
	f.Fuzz(func(t *testing.T, line string, cut uint8) {
		line = "{" + strings.ReplaceAll(line[:min(len(line), int(cut))], "\n", "")
		for _, glue := range []string{"", "\n"} {
			got := summary(read(t, newScanner(1, kib), expand("A\n")+line+glue+expand("B\nC\n")))
			if !strings.HasPrefix(got, "1@1 ") || !strings.Contains(got, " 2@") || !strings.Contains(got, " 3@") {
				t.Fatalf("%q lost a whole record: %s", line+glue, got)
			}
		}
	})
}

func TestSharedReadKeepsOrder(t *testing.T) {
	data := numbered(2000) + "broken\n" + numbered(500) + `{"n":5,"text":"` + strings.Repeat("x", 5000) + "\"}\n" + numbered(500)
	alone, shared := read(t, newScanner(1, 256), data), read(t, newScanner(4, 256), data)
	if got := shared.Transcript.Threads[0].Window; got != 3001 {
		t.Errorf("%d records, want 3001", got)
	}
	if !reflect.DeepEqual(shared.Transcript, alone.Transcript) || !reflect.DeepEqual(shared.Checkpoint, alone.Checkpoint) {
		t.Errorf("four workers differ from one: %+v and %+v", shared.Checkpoint, alone.Checkpoint)
	}
}

// With quadratic recovery, these would run for minutes.
func TestRecoveryIsLinear(t *testing.T) {
	for _, piece := range []string{"{\"x\":\n", "{\"x\":[\n", "{\n\"x\":\n", `{"x":`, "{", "}", `\"}`, "[\n", "\n"} {
		res := read(t, newScanner(1, 64*kib), expand("A\n"+strings.Repeat(piece, 100_000)+"\n\nB\n"))
		if labels := res.Transcript.Threads[0].Labels; len(labels) != 2 {
			t.Errorf("%q: %s", piece, summary(res))
		}
	}
}
