package claude

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func (f *file) billed(id, stop string, input, output int, block string) *file {
	return f.add(`"type":"assistant","message":{"id":%q,"model":"m","content":[%s],"stop_reason":%s,"usage":{"input_tokens":%d,"output_tokens":%d}}`,
		id, block, stop, input, output)
}

func inputsAndOutputs(t *transcript.Thread) string {
	return strings.Join(each(t.Calls, func(c transcript.Call) string { return fmt.Sprint(c.Usage.Input, "/", c.Usage.Output) }), " ")
}

func TestGatewayThatRepeatsAnID(t *testing.T) {
	const stop, tool, random = `"end_turn"`, `"tool_use"`, "chatcmpl-9fKq2Lx7Zb41Tt"
	read, words := func(id string) string { return toolBlock(id, "Read", "{}") }, textBlock("ok")
	for name, c := range map[string]struct {
		file *file
		want string
	}{
		"one id for all": {session().user("a").billed("relay", "null", 100, 1, words).billed("relay", tool, 100, 9, read("t")).
			result("t", `"content":"x"`).billed("relay", "null", 200, 1, words).billed("relay", stop, 200, 7, words), "100/9 200/7"},
		"a long id for all": {session().user("a").billed(random, stop, 100, 9, words).user("b").billed(random, stop, 200, 7, words), "100/9 200/7"},
		"no input logged": {session().user("a").billed("relay", tool, 0, 9, read("t")).result("t", `"content":"x"`).
			billed("relay", stop, 0, 9, words).user("b").billed("relay", stop, 0, 9, words), "0/9 0/9 0/9"},
		"a result between the lines": {session().user("a").billed("relay", tool, 100, 9, read("t")).result("t", `"content":"x"`).
			billed("relay", tool, 100, 9, read("u")), "100/9"},
		"an estimate before the count": {session().user("a").billed(random, "null", 90, 1, read("t")).result("t", `"content":"x"`).
			billed(random, tool, 100, 9, read("u")), "100/9"},
		"a negative input": {session().user("a").billed(random, stop, -40, 9, words), "0/9"},
	} {
		got := c.file.thread(t)
		same(t, name, inputsAndOutputs(got), c.want)
		same(t, name+": the first key", got.Calls[0].Key, key(got.IDs.Get(got.Calls[0].ID)))
		same(t, name+", written twice", inputsAndOutputs(c.file.raw(c.file.lines...).thread(t)), c.want)
	}
}

func TestGatewayThatCountsFromOneAgain(t *testing.T) {
	f := session()
	for i := range 60 {
		f.user("go").billed(fmt.Sprint("msg_", i%30+1), `"end_turn"`, 100+i, 1, textBlock("ok"))
	}
	same(t, "calls", len(f.thread(t).Calls), 60)
}

func TestUsageInIterations(t *testing.T) {
	const answer = `"input_tokens":10,"output_tokens":4`
	step := func(kind, model string, input, output int) string {
		return fmt.Sprintf(`{"type":%q,"model":%q,"input_tokens":%d,"output_tokens":%d},`, kind, model, input, output)
	}
	for name, c := range map[string]struct{ top, steps, want string }{
		"compaction":         {answer, step("compaction", "", 900, 50) + step("message", "", 10, 4), "a:compaction:1 m compaction 950, a m main 14"},
		"declined":           {answer, step("message", "big", 10, 9) + step("fallback_message", "m", 10, 4), "a m main 14, a:declined:1 big other 19"},
		"declined at once":   {answer, step("message", "big", 10, 0) + step("fallback_message", "m", 10, 4), "a m main 14"},
		"nothing at the top": {`"input_tokens":0`, step("message", "", 10, 4) + step("message", "", 20, 4), "a m main 38"},
	} {
		line := fmt.Sprintf(`"type":"assistant","message":{"id":"a","model":"m","usage":{%s,"iterations":[%s]}}`, c.top, strings.TrimSuffix(c.steps, ","))
		got := session().user("go").add("%s", line).add("%s", line).thread(t)
		same(t, name, strings.Join(each(got.Calls, func(c transcript.Call) string {
			return fmt.Sprint(got.IDs.Get(c.ID), " ", got.Settings[c.Setting].Model, " ", c.Purpose, " ", c.Usage.Total())
		}), ", "), c.want)
		same(t, name+": compactions", len(got.Compactions), strings.Count(c.steps, "compaction"))
	}
}
