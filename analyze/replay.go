package analyze

import (
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A replayer charges the picked calls of one family after another to what they sent, with no policy.
type replayer struct {
	view     *View
	measurer *timeline.Measurer
	split    *timeline.Split
	// onStep, if set, is given each picked step once it has been charged.
	onStep func(f *family, step *timeline.Step, picked share)
	// onBalance, if set, is given each account's balance when a thread ends.
	onBalance func(c *conversation, account int32, amount *timeline.Balance)
}

func newReplayer(v *View) *replayer {
	m := timeline.NewMeasurer()
	return &replayer{view: v, measurer: m, split: timeline.NewSplit(m.Accounts)}
}

// A result is the measured size of one tool result, and its carry.
type result struct {
	tokens  int64
	carried int64
	cost    transcript.Money
	// sized is false for a result that no call sent.
	sized, estimated bool
}

// replay works through one family and returns its tool results, parallel to its uses.
func (r *replayer) replay(f *family) []result {
	r.split.Results = append(r.split.Results[:0], make([]timeline.Carry, len(f.uses))...)
	for c, steps := range f.timelines(r.measurer) {
		for step := range steps {
			var picked share
			if step.Own {
				picked = r.view.pick(f, step.Entry)
			}
			r.split.Charge(step, timeline.Share{Picked: picked.any, Cost: picked.cost, Counts: picked.whole})
			if picked.any && r.onStep != nil {
				r.onStep(f, step, picked)
			}
		}
		r.split.Close(func(account int32, amount *timeline.Balance) {
			if r.onBalance != nil {
				r.onBalance(c, account, amount)
			}
		})
	}
	results := make([]result, len(f.uses))
	for i, size := range r.measurer.Results() {
		carry := r.split.Results[i]
		results[i] = result{tokens: size.Tokens, carried: carry.Tokens, cost: carry.Cost, sized: size.Known, estimated: size.Estimated}
	}
	return results
}
