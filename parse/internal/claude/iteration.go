package claude

import (
	"cmp"
	"fmt"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// foldIterations adds a call for each billed step of a request that the request's own usage leaves out,
// and names it after the request. index is the request's place among the calls, or [transcript.None]
// if it is about to be added: then only a compaction is taken, so that it comes first.
func (c *conversation) foldIterations(steps []iteration, request transcript.Call, index int32) {
	t := c.thread
	var counts [transcript.PurposeOther + 1]int
	for _, step := range steps {
		if index == transcript.None && step.purpose != transcript.PurposeCompaction {
			continue
		}
		counts[step.purpose]++
		id := fmt.Appendf(nil, "%s:%s:%d", t.IDs.Get(request.ID), step.name(), counts[step.purpose])
		key := transcript.KeyOf(id)
		if known := c.findCall(key, true); known != transcript.None {
			if fuller(&step.tokens, &t.Calls[known].Usage) {
				t.Calls[known].Usage = step.tokens
			}
			continue
		}
		setting := t.Settings[request.Setting]
		if step.purpose == transcript.PurposeAdvisor {
			setting.Model, setting.Effort, setting.Tier = "", "", ""
		}
		setting.Model = cmp.Or(step.model, setting.Model)
		call := transcript.Call{
			Key: key, Time: request.Time, Usage: step.tokens, ID: t.IDs.Add(id), Setting: t.AddSetting(setting),
			Turn: request.Turn, Purpose: step.purpose, Flags: request.Flags & (transcript.Background | transcript.ReusableID),
		}
		c.addCall(call, 0)
		if step.purpose == transcript.PurposeCompaction {
			c.compactBefore(index, &call)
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
		at = transcript.Mark{Calls: request, Arrivals: clamp(sent)}
	}
	if n := len(t.Compactions); n == 0 || t.Compactions[n-1].At.Calls <= at.Calls {
		t.Compactions = append(t.Compactions, transcript.Compaction{
			Key: paid.Key, Time: paid.Time, At: at, Keep: at, Before: paid.Usage.Prompt(), Turn: paid.Turn,
			Trigger: transcript.TriggerAuto, Place: transcript.PlaceRemote,
		})
	}
}
