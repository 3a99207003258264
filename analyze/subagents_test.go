package analyze_test

import (
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestStateOfAResumedSubagent(t *testing.T) {
	const running, finished, failed, stopped = transcript.StateRunning, transcript.StateFinished, transcript.StateFailed, transcript.StateStopped
	for name, c := range map[string]struct {
		heard, own, want transcript.State
		inTool           bool
	}{
		"failed, then answered":         {heard: failed, own: finished, want: finished},
		"finished, then at work":        {heard: finished, own: running, want: running, inTool: true},
		"answered with no stop reason":  {heard: finished, own: running, want: finished},
		"stopped during the later task": {heard: stopped, own: running, want: stopped, inTool: true},
	} {
		s := opening("s").tool("spawn", transcript.BucketAgent, "helper", 100)
		child := s.subagent("child").prompt("task").call("c", 500, 1).prompt("more").call("d", 700, 1)
		if c.inTool {
			child.bash("make", 0)
		}
		s.Spawns[0].State, child.State = c.heard, c.own
		equal(t, name, viewOf(t, s, child).Subagents().At(0).State, c.want.String())
	}
}

func TestLatestSpawnOfASubagentTellsItsState(t *testing.T) {
	s := opening("s").tool("spawn", transcript.BucketAgent, "helper", 100)
	child := s.subagent("child").prompt("task").call("c", 500, 1)
	s.tool("resume", transcript.BucketAgent, "helper", 100).subagent("child")
	s.Spawns[0].State, s.Spawns[1].State = transcript.StateFailed, transcript.StateFinished
	rows := viewOf(t, s, child).Subagents()
	equal(t, "subagents", rows.Len, 1)
	equal(t, "state", rows.At(0).State, "finished")
}
