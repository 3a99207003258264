package analyze

import (
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Result is one tool call, with what its result went on to cost.
type Result struct {
	ID, Agent, Session, Subagent string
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
	// Carry is unknown, and Priced false, where only unpriced calls sent the result, or the source does not show what calls sent.
	Carry  transcript.Money
	Priced bool
}

type resultItem struct {
	*ledger.Use
	result
}

// Results lists the top tool calls that were picked, or whose results a picked call sent, by their
// carry. A bucket, unless it is empty, keeps only its own.
func (v *View) Results(top int, bucket string) Rows[Result] {
	var pass Pass
	// The replay that ranks the results gives the splits too, whose totals go with them.
	splits := v.joinSplits(&pass)
	rows := joinList(&pass, v, top, func(p *Picked, rows *ranking[Result]) {
		p.offerResults(func(u *ledger.Use) *ranking[Result] {
			if bucket != "" && u.Kind().Bucket.String() != bucket {
				return nil
			}
			return rows
		})
	})
	splits()
	return rows()
}

// offerResults offers each result in view to the ranking that rankingOf gives it, unless that is nil.
func (p *Picked) offerResults(rankingOf func(*ledger.Use) *ranking[Result]) {
	results := p.carry().results
	for i := range results {
		it := resultItem{&p.Family.Uses[i], results[i]}
		sent := it.carried > 0 && it.Turn != nil && p.wants(it.Kind().Bucket)
		if !sent && !p.hasUse(it.Use) {
			continue
		}
		if rows := rankingOf(it.Use); rows != nil {
			if r := p.rankOfResult(it, i); rows.admits(&r) {
				rows.put(&r, it.row)
			}
		}
	}
}

// Result returns the row of the use that has an index. The use must be in a turn.
func (p *Picked) Result(use int) Result {
	return resultItem{&p.Family.Uses[use], p.carry().results[use]}.row()
}

func (p *Picked) rankOfResult(it resultItem, index int) rank {
	return p.rankOf(it.Thread.Conversation, index, [4]int64{-int64(it.cost), -it.carried, int64(it.Tool.Time), orderOf(it.Tool.Key)})
}

func (it resultItem) row() Result {
	tool, kind := it.Tool, it.Kind()
	row := Result{
		ID: it.Thread.IDs.Get(tool.ID), Agent: it.Turn.Session.Agent, Session: it.Turn.Session.ID, Subagent: it.Thread.Conversation.SubagentID(),
		Turn: int(it.Turn.Number), Time: tool.Time, Tool: kind.Name, Bucket: kind.Bucket.String(), Label: kind.Label,
		Summary: it.Thread.Texts.Get(tool.Summary), Failed: tool.Flags&transcript.Failed != 0, Duration: tool.Duration,
		Estimated: it.estimated, CarriedTokens: it.carried, Carry: it.cost,
		Priced: it.cost > 0 || it.carried == 0 && it.Entry != transcript.None && timeline.CanFollow(it.Thread.Thread),
	}
	if tool.Flags&transcript.Answered != 0 {
		row.Bytes, row.Lines = new(int64(tool.Bytes)), new(int64(tool.Lines))
	}
	if it.sized {
		row.Tokens = new(it.tokens)
	}
	return row
}
