package build

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// LatestTool returns the index of the last tool use that was logged under an id, or [transcript.None].
// It is for ids that a provider may repeat, which cannot serve as keys. A result follows its use
// closely, so only recent uses are looked at.
func (b *Builder) LatestTool(id string) int32 {
	const reach = 512
	for i := len(b.Tools) - 1; id != "" && i >= max(0, len(b.Tools)-reach); i-- {
		if b.IDs.Get(b.Tools[i].ID) == id {
			return int32(i)
		}
	}
	return transcript.None
}

// Revert is [Builder.AddRewind] for a point that a person went back to. The turns that began at or
// after it are reverted.
func (b *Builder) Revert(to transcript.Mark) {
	b.AddRewind(to)
	for i := len(b.Turns) - 1; i >= 0 && b.Turns[i].At.Calls >= to.Calls && b.Turns[i].At.Arrivals >= to.Arrivals; i-- {
		b.Turns[i].Outcome, b.State = transcript.OutcomeReverted, transcript.StateStopped
	}
}

// Conclude completes the latest turn. In a subagent, the text is kept as its answer to that task.
func (b *Builder) Conclude(answer string) {
	b.SetOutcome(transcript.OutcomeCompleted)
	if b.Subagent && answer != "" {
		earlier := min(len(b.Replies), max(0, len(b.Turns)-1))
		b.Replies = append(b.Replies[:earlier], b.Excerpt(answer, format.AnswerLength))
	}
}

// Restate records the size of something that heads every prompt and is logged whole each time, such as
// the system prompt. sent is the size that was last logged, which the parser keeps in its state.
func (b *Builder) Restate(part transcript.Part, label string, size int, sent *int) {
	switch {
	case *sent == 0:
		b.Arrive(part, label, size, transcript.Fixed)
	case size > *sent:
		b.Arrive(part, label, size-*sent, transcript.Fixed|transcript.Changed)
	}
	*sent = max(*sent, size)
}
