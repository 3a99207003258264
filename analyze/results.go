package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Result is one tool call, with what its result went on to cost.
type Result struct {
	ID, Session, Subagent        string
	Turn                         int
	Time                         transcript.Time
	Tool, Bucket, Label, Summary string
	Failed                       bool
	Duration                     transcript.Elapsed
	// Bytes, Lines and Tokens are nil for a tool call with no logged result. Tokens is also nil
	// for a result that no logged call sent.
	Bytes, Lines, Tokens *int64
	// Estimated says that Tokens comes from the bytes alone.
	Estimated     bool
	CarriedTokens int64
	// Carry is unknown, and Priced false, where only unpriced calls sent the result.
	Carry  transcript.Money
	Priced bool
}

type resultItem struct {
	*use
	*result
}

// Results lists the tool calls that were picked, or whose results a picked call sent, dearest first.
func (v *View) Results() Rows[Result] {
	count := 0
	for _, f := range v.families {
		count += len(f.uses)
	}
	items := make([]resultItem, 0, count)
	for index, results := range v.carry().results {
		f := v.families[index]
		for i := range f.uses {
			if u := &f.uses[i]; v.hasUse(f, u) || results[i].carried > 0 && u.turn != nil && v.wants(u.kind().Bucket) {
				items = append(items, resultItem{u, &results[i]})
			}
		}
	}
	slices.SortFunc(items, compareResults)
	return rowsOf(items, resultItem.row)
}

func compareResults(a, b resultItem) int {
	if a.cost != b.cost {
		return cmp.Compare(b.cost, a.cost)
	}
	return cmp.Or(cmp.Compare(b.carried, a.carried), cmp.Compare(a.tool.Time, b.tool.Time), cmp.Compare(a.tool.Key.Hi, b.tool.Key.Hi))
}

func (it resultItem) row() Result {
	tool, kind := it.tool, it.kind()
	row := Result{
		ID: it.strand.IDs.Get(tool.ID), Session: it.turn.session.ID, Subagent: it.strand.conversation.subagentID(),
		Turn: int(it.turn.number), Time: tool.Time, Tool: kind.Name, Bucket: kind.Bucket.String(), Label: kind.Label,
		Summary: it.strand.Texts.Get(tool.Summary), Failed: tool.Flags&transcript.Failed != 0, Duration: tool.Duration,
		Estimated: it.estimated, CarriedTokens: it.carried, Carry: it.cost,
		Priced: it.cost > 0 || it.carried == 0 && it.entry != transcript.None && timeline.CanFollow(it.strand.Thread),
	}
	if tool.Flags&transcript.Answered != 0 {
		row.Bytes, row.Lines = new(int64(tool.Bytes)), new(int64(tool.Lines))
	}
	if it.sized {
		row.Tokens = new(it.tokens)
	}
	return row
}
