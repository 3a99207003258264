package lever

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/timeline"
)

const flagSwapModel = "swap-model"

// SwapModel prices the calls of one model at the rates of another.
type SwapModel struct{ From, To string }

func parseSwapModel(text string) (Change, error) {
	from, to, _ := strings.Cut(text, "=")
	if from, to = strings.TrimSpace(from), strings.TrimSpace(to); from == "" || to == "" {
		return nil, errors.New("want the model that was used and the one to try, as FROM=TO")
	}
	return SwapModel{from, to}, nil
}

// Flag implements [Change].
func (SwapModel) Flag() string      { return flagSwapModel }
func (s SwapModel) value() string   { return s.From + "=" + s.To }
func (s SwapModel) subject() string { return s.From }

func (s SwapModel) policy(c *Conversation) timeline.Policy {
	from := c.canonical(s.From)
	if !slices.Contains(c.Models(), from) {
		return nil
	}
	return timeline.EachStep(func(step *timeline.Step) {
		// The logged model decides, so that two swaps can exchange two models.
		if c.canonical(cmp.Or(step.Setting.Model, step.Model)) == from {
			c.reprice(step, s.To)
		}
	})
}
