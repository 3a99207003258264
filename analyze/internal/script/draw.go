package script

import (
	"fmt"

	"pgregory.net/rapid"

	"github.com/convo/convo/parse/transcript"
)

// drawWork adds random steps to a script, with usage that need not fit the bytes at all.
func drawWork(t *rapid.T, s *Script, others *[]*Script) {
	count := func(most int64) int64 { return rapid.Int64Range(0, most).Draw(t, "count") }
	for step := range rapid.IntRange(1, 25).Draw(t, "steps") {
		id := fmt.Sprint(s.ID, "-", step)
		switch kind := count(11); {
		case kind == 0:
			s.Wait(transcript.Time(count(30)+1) * Hour).Prompt(id)
		case kind == 1:
			s.Arrive(transcript.Part(count(int64(transcript.PartReplies))), "label", int32(count(9000)), transcript.ArrivalFlags(count(7)))
		case kind == 2:
			s.Compact(transcript.Mark{Calls: int32(count(int64(len(s.Calls)))), Arrivals: int32(count(int64(len(s.Arrivals))))}, 500)
		case kind == 3 && len(s.Turns) > 0:
			s.Rewinds = append(s.Rewinds, transcript.Rewind{At: s.Here(), To: s.Turns[count(int64(s.turnIndex()))].At})
		case kind == 4 && len(*others) < 4:
			child := s.Tool(id, transcript.BucketAgent, "helper", 50).Spawn(id + "-child")
			*others = append(*others, child)
			drawWork(t, child, others)
		case kind == 5 && len(s.Tools) > 0 && count(1) == 0:
			s.ClearResults(s.IDs.Get(s.Tools[count(int64(len(s.Tools)-1))].ID))
		case kind <= 6:
			s.Tool(id, transcript.Bucket(count(int64(transcript.BucketWait))), "x", int32(count(20_000)))
		default:
			s.Setting.Model = rapid.SampledFrom([]string{"one", "claude-haiku-5-5", "gpt-5.5", "mystery"}).Draw(t, "model")
			output := count(900)
			s.Billed(id, transcript.Usage{Input: count(900), CacheRead: count(s.Cached), CacheWrite5m: count(9000), CacheWrite1h: count(50), Output: output, Reasoning: count(output)})
			call := s.Last()
			call.Searches, call.Stated, call.ReplyBytes, call.Flags = int32(count(1)), transcript.Money(count(1)*999), int32(count(3000)), transcript.CallFlags(count(15))
			call.Purpose, call.Grain = transcript.Purpose(max(0, count(12)-8)), transcript.Grain(max(0, count(20)-18))
			call.Context = int32(count(1) * count(call.Usage.Prompt()))
		}
	}
}

// DrawSources writes a few random sessions, with forks and subagents.
func DrawSources(t *rapid.T) []*transcript.Transcript {
	var scripts []*Script
	for i := range rapid.IntRange(1, 3).Draw(t, "sessions") {
		s := Session(fmt.Sprint("s", i))
		if i > 0 && rapid.Bool().Draw(t, "forked") {
			s.Wait(1000 * Hour)
			s.Forked, s.ForkedFrom, s.Base = true, "s0", transcript.Base{Thread: "s0", Position: 10}
		}
		scripts = append(scripts, s)
		drawWork(t, s, &scripts)
	}
	return Sources(scripts...)
}
