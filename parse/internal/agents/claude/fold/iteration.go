package fold

import (
	"cmp"
	"fmt"
	"sort"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/transcript"
)

// A request is a call whose usage lists the steps that the server took for it.
type request struct {
	call    transcript.Call
	id      string
	setting transcript.Setting
	// index is its place among the calls, or [transcript.None] if it is about to be added.
	index int32
}

// foldIterations adds a call for each billed step that a request's own usage leaves out, and names it
// after the request. Before the request is added only a compaction is taken, so that it comes first.
func (c *conversation) foldIterations(steps []record.Iteration, of request) {
	t := c.thread
	var counts [transcript.PurposeOther + 1]int
	for _, step := range steps {
		if of.index == transcript.None && step.Purpose != transcript.PurposeCompaction {
			continue
		}
		counts[step.Purpose]++
		id := fmt.Appendf(nil, "%s:%s:%d", of.id, step.Name(), counts[step.Purpose])
		key := transcript.KeyOf(id)
		if known := t.FindCall(key, build.Far); known != transcript.None {
			if fuller(&step.Tokens, &t.Calls[known].Usage) {
				t.Calls[known].Usage = step.Tokens
			}
			continue
		}
		setting := of.setting
		if step.Purpose == transcript.PurposeAdvisor {
			setting.Model, setting.Effort, setting.Tier = "", "", ""
		}
		setting.Model = cmp.Or(step.Model, setting.Model)
		call := transcript.Call{
			Key: key, Time: of.call.Time, Usage: step.Tokens, Purpose: step.Purpose,
			Flags: of.call.Flags & (transcript.Background | transcript.ReusableID),
		}
		added := c.addCall(call, id, setting, 0)
		if of.index != transcript.None {
			t.Calls[added].Turn = of.call.Turn
		}
		if step.Purpose == transcript.PurposeCompaction {
			c.compactBefore(of.index, &t.Calls[added])
		}
	}
}

// compactBefore notes that the server replaced the conversation with a summary before it answered a request.
func (c *conversation) compactBefore(request int32, paid *transcript.Call) {
	t := c.thread
	at := t.Here()
	if request != transcript.None {
		// Only a later line of the reply listed the compaction.
		sent := sort.Search(len(t.Arrivals), func(i int) bool { return t.Arrivals[i].Calls > request })
		at = transcript.Mark{Calls: request, Arrivals: int32(sent)}
	}
	if n := len(t.Compactions); n == 0 || t.Compactions[n-1].At.Calls <= at.Calls {
		t.Compactions = append(t.Compactions, transcript.Compaction{
			Key: paid.Key, Time: paid.Time, At: at, Keep: at, Before: paid.Usage.Prompt(), Turn: paid.Turn,
			Trigger: transcript.TriggerAuto, Place: transcript.PlaceRemote,
		})
	}
}
