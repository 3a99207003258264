package lever

import (
	"errors"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

const flagSubagentModel = "subagent-model"

// SubagentModel runs every subagent on one model.
type SubagentModel struct{ Model string }

func parseSubagentModel(text string) (Change, error) {
	if text == "" {
		return nil, errors.New("want a model's id")
	}
	return SubagentModel{text}, nil
}

// Flag implements [Change].
func (SubagentModel) Flag() string    { return flagSubagentModel }
func (s SubagentModel) value() string { return s.Model }
func (SubagentModel) subject() string { return "" }

func (s SubagentModel) policy(c *Conversation) timeline.Policy {
	if !c.Subagent {
		return nil
	}
	// A subagent that inherits its parent's conversation reads it from the parent's cache, which another model cannot.
	sharesCache := c.inherited
	return timeline.EachStep(func(step *timeline.Step) {
		if step.Logged.Purpose > transcript.PurposeCompaction {
			return
		}
		if c.canonical(step.Model) != c.canonical(s.Model) {
			c.reprice(step, s.Model)
			if sharesCache && step.Sent && step.Own {
				new(cache).resize(step, 0, step.Size)
			}
		}
		sharesCache = sharesCache && (!step.Sent || !step.Own)
	})
}
