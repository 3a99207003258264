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

func TestRepeatedIDsAreToldApart(t *testing.T) {
	list := called("call_0", "shell", `{"command":["ls"]}`)
	thread := threadOf(t, metaLine(""), started(1), typed("a"),
		list, recorded("chatcmpl-1", 5), recorded("chatcmpl-1", 5), returned("call_0", "a"),
		list, recorded("chatcmpl-1", 6), returned("call_0", "bb"), said("assistant", "Done."), recorded("chatcmpl-1", 7))
	expect(t, "inputs", inputs(thread), "[5 6 7]")
	expect(t, "ids", each(thread.Calls, func(c transcript.Call) string { return thread.IDs.Get(c.ID) }), "[chatcmpl-1 chatcmpl-1#2 chatcmpl-1#3]")
	expect(t, "flagged", thread.Calls[0].Flags&transcript.ReusableID != 0, "true")
	expect(t, "result sizes", each(thread.Tools, func(u transcript.ToolUse) int32 { return u.Bytes }), "[1 2]")
	expect(t, "the tools share a key", thread.Tools[0].Key == thread.Tools[1].Key, "false")
}
