package jsonl

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-json"
)

// tree decodes the value at the cursor as a JSON library would.
func tree(t *testing.T, c *Cursor) any {
	t.Helper()
	switch c.Peek() {
	case KindObject:
		object := map[string]any{}
		for key := range c.Fields() {
			object[string(key)] = tree(t, c)
		}
		return object
	case KindArray:
		array := []any{}
		for range c.Items() {
			array = append(array, tree(t, c))
		}
		return array
	case KindString:
		return checkedText(t, c.String())
	case KindNumber:
		return c.Float()
	case KindBool:
		return c.Bool()
	default:
		c.Skip()
		return nil
	}
}

// checkedText decodes s, and holds its other methods to the result.
func checkedText(t *testing.T, s String) string {
	t.Helper()
	text := s.String()
	if s.Newlines != strings.Count(text, "\n") {
		t.Errorf("%q: Newlines = %d", s.Raw, s.Newlines)
	}
	half := len(text) / 2
	if part := string(s.Append(nil, half)); !strings.HasPrefix(text, part) || len(part) < min(half+1, len(text)) || len(part) > half+utf8.UTFMax {
		t.Errorf("%q: Append up to %d = %q", s.Raw, half, part)
	}
	if utf8.Valid(s.Raw) && (s.Size != len(text) || !s.Is(text) || !s.HasPrefix(text[:half]) || s.HasPrefix(text[:half]+"\xff")) {
		t.Errorf("%q: Size %d, Is or HasPrefix disagrees with %q", s.Raw, s.Size, text)
	}
	return text
}

func FuzzCursor(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,false,null],"b":{"c":"d"},"":""}`, " [ 1 ,\r\n\t{ \"a\" : 2 } ] ",
		`"\u00e9\ud83d\ude00\ud83d \ude00\u000a\n\\\"\/\b\f\r\t"`, "\"\xff\xc3\"", `"\q"`, "\"\x01\"",
		`1.2.3`, `01`, `-`, `1e`, `[1,]`, `{"a":1,}`, `{"a"}`, `tru`, `[}`, "[1\x00]",
		`{"a key that is longer than any fast path":"` + strings.Repeat(`text\n\\`, 30) + `","k\u0065y": 1,"é":2}`,
	} {
		f.Add([]byte(seed))
		f.Add([]byte(seed + strings.Repeat(" ", 2*kernelReach)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c := NewCursor(data)
		raw := c.Raw()
		if errors.Is(c.Err(), errTooDeep) {
			return
		}
		// go-json lets raw control bytes and some malformed numbers pass, so it cannot judge grammar.
		valid := c.Err() == nil && len(bytes.TrimLeft(data[c.Offset():], " \t\r\n")) == 0
		if valid != stdjson.Valid(data) {
			t.Fatalf("%q: valid = %v (%v)", data, valid, c.Err())
		}
		if !valid {
			return
		}
		if cut := NewCursor(raw[:len(raw)/2]); cut.Raw() == nil && !errors.Is(cut.Err(), ErrUnfinished) {
			t.Fatalf("half of %q: %v, want it unfinished", raw, cut.Err())
		}
		c.Reset(data)
		got := tree(t, c)
		unmarshal := json.Unmarshal
		if !utf8.Valid(data) {
			// go-json keeps bad UTF-8 as it is.
			unmarshal = stdjson.Unmarshal
		}
		var want any
		err := unmarshal(data, &want)
		if (err == nil) != (c.Err() == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %#v, %v; want %#v, %v", data, got, c.Err(), want, err)
		}
	})
}

func checkKernel(t *testing.T, text []byte) {
	t.Helper()
	if !hasKernel {
		t.Skip("there is no vector kernel for this processor")
	}
	if len(text) < kernelReach {
		return
	}
	if key := (*[keyReach]byte)(text); plainKey(key) != plainWords(key) {
		t.Fatalf("%q: a key of %d bytes, want %d", key, plainKey(key), plainWords(key))
	}
	n, escapes, newlines := measureBlocks(text)
	if len(text)-n < kernelReach {
		more, moreEscapes, moreNewlines := measureWords(text[n:])
		n, escapes, newlines = n+more, escapes+moreEscapes, newlines+moreNewlines
	}
	wantN, wantEscapes, wantNewlines := measureWords(text)
	if n != wantN || escapes != wantEscapes || newlines != wantNewlines {
		t.Fatalf("%q: got %d, %d, %d; want %d, %d, %d", text, n, escapes, newlines, wantN, wantEscapes, wantNewlines)
	}
}

func FuzzKernel(f *testing.F) {
	f.Add([]byte(strings.Repeat(`a\\\n\"`, 40) + `"`))
	f.Add([]byte(strings.Repeat(`\`, 193) + `u0041"`))
	f.Fuzz(checkKernel)
}

func TestKernelOnEveryByteAtEveryPlace(t *testing.T) {
	for place := range 2*kernelReach + 1 {
		for b := range 256 {
			for _, before := range []string{"", `\`, `\\`} {
				checkKernel(t, []byte(strings.Repeat("x", place)+before+string([]byte{byte(b)})+strings.Repeat("n", kernelReach)))
			}
		}
	}
}

func TestKernelOnRunsOfEscapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\\`, `\\`, `\n`, `\"`, `\t`, "n", "é", "word "}
	for range 5000 {
		var text []byte
		for range random.IntN(200) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		checkKernel(t, append(text, []string{`"`, `\`, ``, `\u`}[random.IntN(4)]...))
	}
}
