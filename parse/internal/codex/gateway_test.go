package codex

import (
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestMoreCachedTokensThanInputLeaveNoInput(t *testing.T) {
	thread := threadOf(t, metaLine(""), lineOf("token_usage_record", `"usage":{"input_tokens":1,"cached_input_tokens":20,"output_tokens":3}`))
	if got, want := thread.Calls[0].Usage, (transcript.Usage{CacheRead: 20, Output: 3}); got != want {
		t.Errorf("the usage is %+v, want %+v", got, want)
	}
}

func TestZerosBesideAReplyAreACall(t *testing.T) {
	estimate := eventLine("token_count", `,"info":{"last_token_usage":{"total_tokens":900}}`)
	thread := threadOf(t, metaLine(""), started(1), typed("a"),
		said("assistant", "One."), counted(0, 0), counted(0, 0), said("assistant", "Two."), counted(0, 0), said("assistant", "Cut"), estimate)
	expect(t, "inputs", inputs(thread), "[0 0]")
}
