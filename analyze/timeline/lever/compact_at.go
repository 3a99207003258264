package lever

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

const flagCompactAt = "compact-at"

// CompactAt compacts a conversation when its prompt passes a number of tokens.
type CompactAt struct{ Tokens int64 }

func parseCompactAt(text string) (Change, error) {
	tokens, err := parseTokens(text, 1000, "120k")
	return CompactAt{tokens}, err
}

// Flag implements [Change].
func (CompactAt) Flag() string    { return flagCompactAt }
func (a CompactAt) value() string { return formatTokens(a.Tokens) }
func (CompactAt) subject() string { return "" }

func (a CompactAt) policy(c *Conversation) timeline.Policy {
	if c.peak <= a.Tokens && c.compactions == 0 {
		return nil
	}
	k := compactor{Conversation: c, limit: a.Tokens, chosen: true}
	if ceiling := c.ceiling(); ceiling > 0 {
		k.limit = min(k.limit, max(ceiling, c.peak))
	}
	return k.apply
}

// ceiling returns the size at which the client compacts whatever it is told, or 0 if that is unknown.
// A conversation that was compacted just where the usual window runs out is taken to have had that window.
func (c *Conversation) ceiling() int64 {
	rule := &c.Client.Compaction
	window := cmp.Or(c.Window, rule.UsualWindow)
	ceiling := window - rule.Reserve - window*rule.ReservePercent/100
	if c.Window == 0 && (c.fullest < ceiling || c.fullest > window) {
		return 0
	}
	return ceiling
}

// usualSummary is the size of a summary for a client of which nothing is known.
const usualSummary = 3000

// A compactor decides anew when a conversation is compacted. A real compaction stands if a person
// asked for it, or if it would still have come at about the same size.
type compactor struct {
	*Conversation
	rewriter
	// limit is the size past which it compacts. Unless it was chosen, it is learned from the real
	// compactions, and is 0 until the first of them is put off.
	limit  int64
	chosen bool

	opening []timeline.Piece
	// last is the last call that was given out with the conversation.
	last timeline.Step
	// actual is the size of the last real prompt.
	actual int64
	// judged is the last real compaction that was met, and cancelled says that it does not happen.
	judged    *transcript.Compaction
	cancelled bool
	// paid says that the call for it was logged. unpaid counts the cancelled compactions of which
	// that is not so. As those were not on the bill, as many new ones are left off it.
	paid   bool
	unpaid int
	// resumed is when the work went on after the last call.
	resumed transcript.Time
}

func (k compactor) apply(in timeline.Timeline) timeline.Timeline {
	return func(yield func(*timeline.Step) bool) {
		in(func(step *timeline.Step) bool {
			if !step.Sent {
				return yield(step)
			}
			return k.take(step, yield)
		})
	}
}

// take gives out what becomes of one step, and reports whether to go on.
func (k *compactor) take(step *timeline.Step, yield func(*timeline.Step) bool) bool {
	if k.last.Logged == nil {
		k.opening = k.openingOf(step)
	}
	k.resumed = cmp.Or(k.resumed, step.Logged.Time)
	actual := cmp.Or(step.Compaction, step.PaysFor)
	if actual != nil && actual != k.judged {
		k.judge(actual, step)
	}
	var read int64
	if actual != nil && k.cancelled {
		if read = k.carryOn(step); step.PaysFor != nil {
			k.paid = true
			return true
		}
	} else {
		if k.receive(step); step.Compaction != nil || step.Fresh {
			k.rejoin()
		}
		read = k.read(step)
	}
	if k.isDue(step) {
		summary := k.summaryCall(step, read)
		if k.compact(step) {
			if read = k.readAfter(read); k.unpaid > 0 {
				k.unpaid--
			} else if !yield(&summary) {
				return false
			}
		}
	}
	k.send(step, read)
	if step.PaysFor == nil {
		k.last, k.actual, k.resumed = *step, timeline.PromptSize(step.Logged), 0
	}
	return yield(step)
}

// judge decides whether a real compaction still happens.
func (k *compactor) judge(actual *transcript.Compaction, step *timeline.Step) {
	// The real limit lay somewhere between two prompts, so a size within a tenth of it is the same.
	const alike = 0.9
	was, is := max(k.actual, actual.Before), k.last.Size+max(0, actual.Before-k.actual)
	if step.Fresh {
		is = step.Size
	}
	limit := was
	if k.chosen {
		limit = k.limit
	}
	k.judged, k.paid = actual, false
	k.cancelled = actual.Trigger != transcript.TriggerManual && k.last.Logged != nil && is < times(limit, alike)
	if k.cancelled {
		k.limit = limit
	}
}

// carryOn keeps the whole conversation where it was really compacted, and returns how much of it is in the cache.
func (k *compactor) carryOn(step *timeline.Step) int64 {
	kept, cached := slices.Clone(k.out), k.last.Size
	k.receive(step)
	if step.Fresh {
		kept, cached = slices.Clone(k.in), min(step.Usage.CacheRead, k.inSize)
		k.last.Size = cached
	} else {
		kept = append(kept, picking(k.arrived, (*timeline.Piece).Talk)...)
	}
	k.replace(kept)
	if step.Compaction != nil {
		if step.Compaction = nil; !k.paid {
			k.unpaid++
		}
	}
	if !k.outlives(k.last.Logged.Time, min(k.resumed, cmp.Or(k.judged.Time, k.resumed))) {
		return 0
	}
	return cached
}

// isDue reports whether the client would compact before it sent a step.
func (k *compactor) isDue(step *timeline.Step) bool {
	return k.limit > 0 && k.size(step) > k.limit && k.last.Logged != nil && step.PaysFor == nil && step.Compaction == nil && !step.Fresh
}

func (k *compactor) summaryTokens(own mean) int64 {
	return times(own.or(cmp.Or(k.Client.Compaction.SummaryTokens, usualSummary)), k.guess().Summary)
}

// summaryCall returns the call that would write the summary before a step, which would have read so much.
func (k *compactor) summaryCall(step *timeline.Step, read int64) timeline.Step {
	call := timeline.Step{Call: step.Call, Usage: step.Usage, Size: step.Size}
	call.Logged, call.Billed = &transcript.Call{Time: step.Logged.Time, Purpose: transcript.PurposeCompaction}, 0
	if k.summaryCalls.count > 0 && !k.summariesCached {
		// Some providers are asked for a summary without the tools, which misses the whole cache.
		read = 0
	}
	if rule := &k.Client.Compaction; rule.KeepsLastExchange {
		// The client marks for the cache only what the call before had found there.
		marked := min(k.last.Size, k.last.Usage.CacheRead)
		if marked*2 < k.last.Size {
			marked = k.last.Size
		}
		call.Usage, call.Size = transcript.Usage{Input: 1}, 1
		k.resize(&call, read, marked)
		call.Size = k.last.Size + rule.InstructionTokens
		call.Usage.Input += call.Size - marked
	} else {
		k.resize(&call, read, k.size(step))
	}
	call.Usage.Output, call.Usage.Reasoning = k.summaryTokens(cmp.Or(k.summaryCalls, k.summaries)), 0
	return call
}

// compact replaces the conversation with a summary, unless that would make the prompt no smaller.
func (k *compactor) compact(step *timeline.Step) bool {
	rule, newest := &k.Client.Compaction, k.next
	if len(k.arrived) > 0 {
		newest = k.arrived[0].Serial
	}
	opened := int32(0)
	if len(k.opening) > 0 {
		opened = k.opening[len(k.opening)-1].Serial + 1
	}
	summary := timeline.NewPiece(transcript.PartSummary, k.summaryTokens(k.summaries))
	kept := slices.Concat(k.opening, picking(k.out, func(p *timeline.Piece) bool {
		typed := p.Part == transcript.PartPrompts && (rule.KeepsPrompts || p.Serial >= newest)
		return p.Serial >= opened && (p.Fixed() || typed || rule.KeepsLastExchange && p.Serial >= newest)
	}), []timeline.Piece{summary})
	if tokensOf(kept) >= k.outSize {
		return false
	}
	k.replace(kept)
	step.Compaction = &transcript.Compaction{Time: step.Logged.Time, Trigger: transcript.TriggerAuto}
	return true
}

// readAfter returns how much the call after a summary reads: the fixed head, if this provider caches at all.
func (k *compactor) readAfter(readBefore int64) int64 {
	if readBefore == 0 && k.last.Usage.CacheRead == 0 && k.written == 0 {
		return 0
	}
	return k.head
}
