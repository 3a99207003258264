package jsonl

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestFieldsSkipWhatTheLoopLeaves(t *testing.T) {
	c := NewCursor([]byte(`{"skipped":{"a":[1,{"b":null}]}, "\u006e" : 12.0,"":[ "x\ny", 2 ,"é"],"stop":{"a":1,"b":[2]},"list":7,"ok":true} rest`))
	var got []any
	for key := range c.Fields() {
		switch string(key) {
		case "n":
			got = append(got, c.Int())
		case "", "list":
			for range c.Items() {
				got = append(got, c.String().String())
			}
		case "stop":
			for key := range c.Fields() {
				got = append(got, string(key))
				break
			}
		case "ok":
			got = append(got, c.Bool())
		}
	}
	want := []any{int64(12), "x\ny", "", "é", "a", true}
	if c.Err() != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, c.Err(), want)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]error{
		``: ErrUnfinished, `{"a":tru`: ErrUnfinished, `{"a":"\u12`: ErrUnfinished, `{"a":1.`: ErrUnfinished, `[1,`: ErrUnfinished,
		`{"a":trux}`: errValue, `[1,]`: errValue, `{"a":1,}`: errKey, `{a:1}`: errKey, `{"a" 1}`: errColon,
		`[1.2.3]`: errComma, `[01]`: errComma, `[1}`: errComma, `[-]`: errNumber, `[1e+]`: errNumber,
		`"\q"`: errEscape, `"\u12g4"`: errEscape, "\"a\tb\"": errControl, "\"a\n\"": errOpenString,
		strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth): nil,
		strings.Repeat("[", maxDepth+1):                               errTooDeep,
	} {
		c := NewCursor([]byte(text))
		if c.Skip(); !errors.Is(c.Err(), want) {
			t.Errorf("%.40q: got %v, want %v", text, c.Err(), want)
		}
	}
}

func TestAFaultSticks(t *testing.T) {
	c := NewCursor([]byte(`x 1 "a" true {"a":1}`))
	c.Skip()
	if c.Int() != 0 || c.Float() != 0 || !c.String().IsZero() || c.Bool() || c.Time() != 0 || c.Raw() != nil || c.Peek() != KindInvalid {
		t.Error("a value was read after a fault")
	}
	for range c.Fields() {
		t.Error("a field was read after a fault")
	}
	if !errors.Is(c.Err(), errValue) || c.Offset() != 0 {
		t.Errorf("the fault became %v at %d", c.Err(), c.Offset())
	}
}

func TestInt(t *testing.T) {
	for _, test := range []struct {
		text string
		want int64
		err  error
	}{
		{"0", 0, nil}, {"1207", 1207, nil}, {"-5", -5, nil}, {"null", 0, nil}, {"12.0", 12, nil}, {"1e3", 1000, nil},
		{"9223372036854775807", math.MaxInt64, nil}, {"9223372036854775808", 0, errOverflow}, {"1e999", 0, errOverflow},
		{"1.5", 0, errFraction}, {`"12"`, 0, errQuoted}, {"[1]", 0, errNotNumber}, {`"12`, 0, ErrUnfinished},
	} {
		for _, after := range []string{"", ",", "}"} {
			c := NewCursor([]byte(test.text + after))
			if got := c.Int(); got != test.want || !errors.Is(c.Err(), test.err) {
				t.Errorf("%s: got %d, %v; want %d, %v", test.text+after, got, c.Err(), test.want, test.err)
			}
		}
	}
	c := NewCursor([]byte(`{"n":012}`))
	for range c.Fields() {
		c.Int()
	}
	if c.Err() == nil {
		t.Error("a leading zero passed")
	}
}

func TestTime(t *testing.T) {
	for text, want := range map[string]int64{
		`"1970-01-01T01:00:01+01:00"`: 1000, `"2000-01-01T00:00:00.123456Z"`: 946_684_800_123,
		`"1970-01-01 01:00:01+0100"`: 1000, `"1970-01-01t00:00:01.5z"`: 1500, `"1970-01-01 02:00:01+02"`: 1000,
		`"2026-12-24T09:30:00"`: 0, `""`: 0,
		`"2027-02-29T00:00:00.000Z"`: 0, `"yesterday"`: 0, `1766568600`: 0, `null`: 0,
	} {
		c := NewCursor([]byte(text))
		if got := c.Time(); got != want || c.Err() != nil {
			t.Errorf("%s: got %d, %v; want %d", text, got, c.Err(), want)
		}
	}
	const step = 19*time.Hour + 7*time.Minute + 1001*time.Millisecond
	for at := time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC); at.Year() < 2102; at = at.Add(step) {
		if got := NewCursor([]byte(at.Format(`"2006-01-02T15:04:05.000Z"`))).Time(); got != at.UnixMilli() {
			t.Fatalf("%v: got %d", at, got)
		}
	}
}

func TestBadTextIsReplaced(t *testing.T) {
	c := NewCursor([]byte("\"a\xffb\\ud83dc\\ud83d\\ude00\""))
	if got, want := c.String().String(), "a\ufffdb\ufffdc😀"; got != want || c.Err() != nil {
		t.Errorf("got %q, %v; want %q", got, c.Err(), want)
	}
}

func sampleRecord() []byte {
	text := strings.Repeat(`\tif err := run(ctx, \"name\"); err != nil { // a line of some source file\n`, 40)
	return []byte(`{"type":"user","timestamp":"2026-12-24T09:30:00.000Z","sidechain":false,"usage":{"input":12,"output":3456},` +
		`"content":[{"id":"toolu_01A09q90qw90lq917835lq9","text":"` + text + `"}]}`)
}

func readSample(c *Cursor) (sum int64) {
	for key := range c.Fields() {
		switch string(key) {
		case "timestamp":
			sum += c.Time()
		case "usage":
			for range c.Fields() {
				sum += c.Int()
			}
		case "content":
			for range c.Items() {
				for range c.Fields() {
					sum += int64(c.String().Size)
				}
			}
		}
	}
	return sum
}

func TestReadingDoesNotAllocate(t *testing.T) {
	record, c := sampleRecord(), new(Cursor)
	var sum int64
	if n := testing.AllocsPerRun(10, func() { c.Reset(record); sum = readSample(c) }); n != 0 || sum == 0 {
		t.Errorf("%v allocations, %v", n, c.Err())
	}
}

func BenchmarkRecord(b *testing.B) {
	record, c := sampleRecord(), new(Cursor)
	b.SetBytes(int64(len(record)))
	for b.Loop() {
		c.Reset(record)
		readSample(c)
	}
}
