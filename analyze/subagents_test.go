package analyze_test

import (
	"testing"

	"github.com/convo/convo/analyze"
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
		s := opening("s").Tool("spawn", transcript.BucketAgent, "helper", 100)
		child := s.Spawn("child").Prompt("task").Call("c", 500, 1).Prompt("more").Call("d", 700, 1)
		if c.inTool {
			child.Bash("make", 0)
		}
		s.Spawns[0].State, child.State = c.heard, c.own
		equal(t, name, viewOf(t, s, child).Subagents(analyze.All).Top[0].State, c.want.String())
	}
}

func TestLatestSpawnOfASubagentTellsItsState(t *testing.T) {
	s := opening("s").Tool("spawn", transcript.BucketAgent, "helper", 100)
	child := s.Spawn("child").Prompt("task").Call("c", 500, 1)
	s.Tool("resume", transcript.BucketAgent, "helper", 100).Spawn("child")
	s.Spawns[0].State, s.Spawns[1].State = transcript.StateFailed, transcript.StateFinished
	rows := viewOf(t, s, child).Subagents(analyze.All)
	equal(t, "subagents", rows.Count, 1)
	equal(t, "state", rows.Top[0].State, "finished")
}
