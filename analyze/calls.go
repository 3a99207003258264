package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/mask"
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

// Calls lists the calls in order of time.
func (v *View) Calls() Rows[Call] {
	type item struct {
		time   transcript.Time
		family *family
		entry  *entry
	}
	count := 0
	for _, f := range v.families {
		count += len(f.entries)
	}
	items := make([]item, 0, count)
	for _, f := range v.families {
		for e := range v.picked(f) {
			items = append(items, item{e.call.Time, f, e})
		}
	}
	slices.SortStableFunc(items, func(a, b item) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return compareConversations(a.entry.conversation(), b.entry.conversation())
	})
	return rowsOf(items, func(it item) Call { return v.callRow(it.family, it.entry) })
}

func (v *View) callRow(f *family, e *entry) Call {
	picked, doing, s := v.shareOf(f, e), f.activityOf(e), e.turn.session
	row := Call{
		ID: e.id(), Session: s.ID, Subagent: e.conversation().subagentID(), Agent: s.Agent, Project: s.project,
		Turn: int(e.turn.number), Time: e.call.Time, Model: e.plan.model, Purpose: e.purpose(), Grain: e.call.Grain.String(),
		Bucket: doing.bucket.String(), Label: doing.label, Duration: e.call.Duration,
		CacheReadCost: timeline.Portion(picked.cost, e.itemised().CacheRead, e.cost),
	}
	switch {
	case !timeline.CanFollow(e.plan.strand.Thread):
	case v.wants(transcript.BucketContext):
		row.ContextCost = new(e.injected)
	default:
		row.ContextCost = new(transcript.Money)
	}
	row.addCall(e, picked)
	return row
}

// id is the call's whole key. Usage taken from a total is named by what it is the total of.
func (e *entry) id() string {
	s := e.plan.strand
	if e.index != transcript.None {
		return s.IDs.Get(e.call.ID) + e.idSuffix()
	}
	if e.call.Grain == transcript.GrainTurn {
		return fmt.Sprintf("%s:total:%d:%s", s.ID, e.turn.number, mask.WithoutFolders(e.plan.Model))
	}
	return fmt.Sprintf("%s:total:%s", s.ID, mask.WithoutFolders(e.plan.Model))
}

func (c *conversation) subagentID() string {
	if c.parent == nil {
		return ""
	}
	return c.ID
}
