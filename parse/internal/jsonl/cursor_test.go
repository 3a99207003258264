package jsonl

import (
	"reflect"
	"testing"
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
