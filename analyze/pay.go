package analyze

import (
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// pay books the picked share of an entry: its prompt to the stack if that is what it sent, and
// otherwise as unexplained.
func (r *replayer) pay(index int32, onStack bool) {
	e, picked := &r.entries[index], r.view.pick(r.family, index)
	if !picked.any {
		return
	}
	usage, cost := &e.call.Usage, e.itemised()
	r.books.anyUnpriced = r.books.anyUnpriced || !e.is(entryPriced)
	if e.call.Grain != transcript.GrainCall {
		r.post(e, picked, transcript.PartUnexplained, usage.Prompt(), picked.cost)
		r.post(e, picked, transcript.PartOutput, usage.Output, 0)
	} else {
		output, fees := portion(picked.cost, cost.Output, e.cost), portion(picked.cost, cost.Fees, e.cost)
		r.post(e, picked, transcript.PartOutput, usage.Output, output)
		r.post(e, picked, transcript.PartFees, 0, fees)
		if rest := picked.cost - output - fees; onStack {
			r.payPrompt(e, picked, &cost, rest)
		} else {
			r.post(e, picked, transcript.PartUnexplained, usage.Prompt(), rest)
		}
	}
	if r.itemised != nil {
		r.itemised(e, &r.parts)
		r.parts = partSums{}
	}
}

// payPrompt charges owed, the picked share of a call's prompt, to the stack.
func (r *replayer) payPrompt(e *entry, picked share, cost *price.Cost, owed transcript.Money) {
	usage, size := &e.call.Usage, promptSize(e.call)
	bands, whole := bandsOf(usage, *cost, size), cost.Total()-cost.Output-cost.Fees
	var unitemised transcript.Money
	switch {
	case whole == 0:
		// A stated cost does not say what it was for.
		unitemised, owed = owed, 0
	case owed != whole:
		for i := range bands {
			bands[i].rate *= float64(owed) / float64(whole)
		}
	}
	r.post(e, picked, transcript.PartUnexplained, usage.Prompt()-size, unitemised)
	r.books.owed += owed
	r.prompt.charge(&bands, picked.count())
	if r.itemised != nil {
		r.prompt.splitPrompt(&bands, owed, picked.count(), &r.parts)
	}
}

// post books what lies outside the stack.
func (r *replayer) post(e *entry, picked share, part transcript.Part, tokens int64, cost transcript.Money) {
	tokens *= picked.count()
	r.books.post(plainAccount(part), balance{tokens: tokens, cost: cost, priced: e.is(entryPriced)})
	r.parts[part].tokens += tokens
	r.parts[part].cost += cost
}
