package claude

import (
	"fmt"
	"testing"

	"github.com/convo/convo/parse/internal/jsonl"
)

func TestAUsageIsReusedOnlyWhereItRepeats(t *testing.T) {
	const fast = `{"input_tokens":3,"speed":"fast","output_tokens":40,"inference_geo":"us"}`
	var r record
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
		if err := new(parser).Decode(c, &r); err != nil || c.Err() != nil || c.LineBreaks() != line.breaks {
			t.Fatalf("%s: %v, %v, %d line breaks", data, err, c.Err(), c.LineBreaks())
		}
		u := r.message.usage
		if got := fmt.Sprintf("%v %d %d %s %s", u.logged, u.tokens.Input, u.tokens.Output, u.speed, u.region); got != line.want {
			t.Errorf("%s gave %q, want %q", data, got, line.want)
		}
		// The scanner reuses a line's bytes too.
		clear(data)
	}
}
