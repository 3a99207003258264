package record

import (
	"fmt"
	"testing"

	"github.com/convo/convo/parse/internal/jsonl"
)

func TestAUsageIsReusedOnlyWhereItRepeats(t *testing.T) {
	const fast = `{"input_tokens":3,"speed":"fast","output_tokens":40,"inference_geo":"us"}`
	var r Record
	for _, line := range []struct {
		usage, want string
		breaks      int
	}{
		{fast, "true 3 40 fast us", 0},
		{fast, "true 3 40 fast us", 0},
		{`{"input_tokens":3,"speed":"fast","output_tokens":401}`, "true 3 401 fast ", 0},
		{"{\n\"input_tokens\":5}", "true 5 0  ", 1},
		{"{\n\"input_tokens\":5}", "true 5 0  ", 1},
		{`1`, "false 0 0  ", 0},
		{`12`, "false 0 0  ", 0},
		{fast, "true 3 40 fast us", 0},
	} {
		data := []byte(`{"type":"assistant","message":{"id":"m","usage":` + line.usage + `}}`)
		c := jsonl.NewCursor(data)
		if err := r.Decode(c, false); err != nil || c.Err() != nil || c.LineBreaks() != line.breaks {
			t.Fatalf("%s: %v, %v, %d line breaks", data, err, c.Err(), c.LineBreaks())
		}
		u := r.Message.Usage
		if got := fmt.Sprintf("%v %d %d %s %s", u.Logged, u.Tokens.Input, u.Tokens.Output, u.speed, u.Region); got != line.want {
			t.Errorf("%s gave %q, want %q", data, got, line.want)
		}
		// The scanner reuses a line's bytes too.
		clear(data)
	}
}

func TestSessionFieldsAreReusedOnlyWhereTheyRepeat(t *testing.T) {
	const start = `{"type":"summary","userType":"external",`
	var r Record
	for _, line := range []struct{ rest, want string }{
		{`"entrypoint":"cli","cwd":"/a","sessionId":"s","version":"1","gitBranch":"main"}`, "cli /a s 1 main"},
		{`"entrypoint":"cli","cwd":"/a","sessionId":"s","version":"1","gitBranch":"main","slug":"x"}`, "cli /a s 1 main"},
		{`"entrypoint":"cli","cwd":"/a","sessionId":"s","version":"1","gitBranch":"main2"}`, "cli /a s 1 main2"},
		{`"cwd":"C:\\b","sessionId":"t","version":"2","gitBranch":"caf\u00e9"}`, ` C:\b t 2 café`},
		{`"cwd":"C:\\b","sessionId":"t","version":"2","gitBranch":"caf\u00e9"}`, ` C:\b t 2 café`},
		{`"cwd":"/c","sessionId":"u","version":"3","gitBranch":null}`, " /c u 3 "},
		{`"gitBranch":"dev", "sessionId":"v"}`, "  v  dev"},
	} {
		data := []byte(start + line.rest)
		c := jsonl.NewCursor(data)
		if err := r.Decode(c, false); err != nil || c.Err() != nil || c.Offset() != len(data) {
			t.Fatalf("%s: %v, %v at %d", data, err, c.Err(), c.Offset())
		}
		if got := fmt.Sprintf("%s %s %s %s %s", r.Entrypoint, r.CWD, r.Session, r.Version, r.Branch); got != line.want {
			t.Errorf("%s gave %q, want %q", data, got, line.want)
		}
		// The scanner reuses a line's bytes too.
		clear(data)
	}
}
