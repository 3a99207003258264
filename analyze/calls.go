package analyze

import (
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Call is one billed request or, where Grain says so, usage known only for a turn or a session.
type Call struct {
	Spend
	// Subagent is the id of the subagent that made the call.
	ID, Session, Subagent, Agent, Project string
	Turn                                  int
	Time                                  transcript.Time
	Model, Purpose, Grain, Bucket, Label  string
	Duration                              transcript.Elapsed
	CacheReadCost                         transcript.Money
	// ContextCost is that of the injected share of a conversation's first call. It is nil where the
	// source keeps too few calls to tell which was the first.
	ContextCost *transcript.Money
}

// Calls lists the first calls in order of time.
func (v *View) Calls(top int) Rows[Call] {
	return v.callsBy(top, func(e *ledger.Entry, _ Share) [4]int64 { return [4]int64{int64(e.Call.Time)} })
}

// CallsByCost lists the top calls, most expensive first. Those without a price come last.
func (v *View) CallsByCost(top int) Rows[Call] {
	return v.callsBy(top, func(e *ledger.Entry, s Share) [4]int64 {
		if !e.Is(ledger.Priced) {
			return [4]int64{1, int64(e.Call.Time)}
		}
		return [4]int64{-int64(s.Cost), int64(e.Call.Time)}
	})
}

func (v *View) callsBy(top int, figures func(*ledger.Entry, Share) [4]int64) Rows[Call] {
	return joinList(new(Pass), v, top, func(p *Picked, rows *ranking[Call]) {
		index := 0
		for e, s := range p.Calls() {
			if r := p.rankOf(e.Conversation(), index, figures(e, s)); rows.admits(&r) {
				rows.put(&r, func() Call { return p.Call(e) })
			}
			index++
		}
	})()
}

func cacheReadCost(e *ledger.Entry, s Share) transcript.Money {
	return timeline.Portion(s.Cost, e.Itemised().CacheRead, e.Cost)
}

// Call returns the row of a picked entry.
func (p *Picked) Call(e *ledger.Entry) Call {
	picked, doing, s := p.shareOf(e), p.activityOf(e), e.Turn.Session
	row := Call{
		ID: e.ID(), Session: s.ID, Subagent: e.Conversation().SubagentID(), Agent: s.Agent, Project: s.Project,
		Turn: int(e.Turn.Number), Time: e.Call.Time, Model: e.Terms.ModelID, Purpose: PurposeOf(e), Grain: e.Call.Grain.String(),
		Bucket: doing.bucket.String(), Label: doing.label, Duration: e.Call.Duration,
		CacheReadCost: cacheReadCost(e, picked),
	}
	switch {
	case !timeline.CanFollow(e.Terms.Thread.Thread):
	case p.wants(transcript.BucketContext):
		row.ContextCost = new(e.Injected)
	default:
		row.ContextCost = new(transcript.Money)
	}
	row.AddCall(e, picked)
	return row
}
