package lever

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

const (
	flagFreshTurns = "fresh-turns"
	flagFreshAfter = "fresh-after"
)

// FreshTurns starts a new conversation for each prompt.
type FreshTurns struct{}

// Flag implements [Change].
func (FreshTurns) Flag() string    { return flagFreshTurns }
func (FreshTurns) value() string   { return "" }
func (FreshTurns) subject() string { return "" }

func (FreshTurns) policy(c *Conversation) timeline.Policy { return FreshAfter{}.policy(c) }

// FreshAfter starts a new conversation for each prompt that follows a pause.
type FreshAfter struct{ Pause time.Duration }

func parseFreshAfter(text string) (Change, error) {
	factor := int64(1)
	if days, found := strings.CutSuffix(text, "d"); found {
		text, factor = days+"h", 24
	}
	pause, err := time.ParseDuration(text)
	if err != nil || pause <= 0 || pause > 10_000*time.Hour {
		return nil, errors.New("want the length of the pause, such as 30m, 1h or 1d")
	}
	return FreshAfter{time.Duration(factor * int64(pause))}, nil
}

// Flag implements [Change].
func (FreshAfter) Flag() string    { return flagFreshAfter }
func (FreshAfter) subject() string { return "" }

func (f FreshAfter) value() string {
	text := f.Pause.String()
	if f.Pause%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if f.Pause%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func (f FreshAfter) policy(c *Conversation) timeline.Policy {
	if c.Subagent || !f.happens(c) {
		return nil
	}
	var r rewriter
	var opening []timeline.Piece
	var last *transcript.Call
	return timeline.EachStep(func(step *timeline.Step) {
		if !step.Sent {
			return
		}
		if last == nil {
			opening = c.openingOf(step)
		}
		if r.receive(step); step.Compaction != nil || step.Fresh {
			r.rejoin()
		}
		read := r.read(step)
		if !step.Fresh && f.restarts(last, step) {
			read = f.restart(c, &r, step, opening)
		}
		r.send(step, read)
		if last == nil || step.Fresh || step.Logged.Purpose == transcript.PurposeWork {
			last = step.Logged
		}
	})
}

// restarts reports whether a step answers a new prompt after the pause. A message that was typed
// while the agent was at work belongs to the same turn.
func (f FreshAfter) restarts(last *transcript.Call, step *timeline.Step) bool {
	return last != nil && step.Prompted && step.Logged.Turn != last.Turn &&
		(f.Pause == 0 || last.Time != 0 && int64(step.Logged.Time-last.Time) >= f.Pause.Milliseconds())
}

func (f FreshAfter) happens(c *Conversation) bool {
	var last *transcript.Call
	steps := c.recording.Steps()
	for i := range steps {
		if step := &steps[i]; step.Sent && f.restarts(last, step) {
			return true
		} else if step.Sent && (last == nil || step.Logged.Purpose == transcript.PurposeWork) {
			last = step.Logged
		}
	}
	return false
}

// restart leaves the opening and the new prompt, and returns how much of that is in the cache.
func (FreshAfter) restart(c *Conversation, r *rewriter, step *timeline.Step, opening []timeline.Piece) int64 {
	prompt := picking(r.arrived, func(p *timeline.Piece) bool {
		return p.Part == transcript.PartPrompts || p.Part == transcript.PartSkills || p.Part == transcript.PartInjected
	})
	r.replace(slices.Concat(opening, prompt))
	step.Fresh = true
	if c.Client.SharesOpening {
		return min(step.Usage.CacheRead, tokensOf(opening))
	}
	return min(step.Usage.CacheRead, r.head)
}
