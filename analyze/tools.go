package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// An Activity is a row of the split by what the agent was doing.
type Activity struct {
	Spend
	Bucket, Label        string
	Uses, Errors, Denied int
	// Unjudged counts the uses whose source does not record failures.
	Unjudged int
	// Total and Longest are over the uses whose time is known, and Waited over the approvals asked for them.
	Total, Longest, Waited transcript.Elapsed
	// Carry is what the tools' results cost in later calls. It belongs to the context split, and is not in Cost.
	Carry transcript.Money

	totalMS, waitedMS int64
}

// Tools splits the bill by bucket and label, most expensive first.
func (v *View) Tools() []Activity { return v.activities(func(a activity) activity { return a }) }

// Buckets splits the bill by bucket alone, most expensive first.
func (v *View) Buckets() []Activity {
	return v.activities(func(a activity) activity { return activity{bucket: a.bucket} })
}

// activities sums the finest split, which is worked out once, into coarser rows.
func (v *View) activities(coarsen func(activity) activity) []Activity {
	index := map[activity]int{}
	var rows []Activity
	for doing, fine := range v.split().activities.rows {
		doing = coarsen(doing)
		if _, known := index[doing]; !known {
			index[doing], rows = len(rows), append(rows, Activity{Bucket: doing.bucket.String(), Label: doing.label})
		}
		rows[index[doing]].absorb(fine)
	}
	slices.SortFunc(rows, func(a, b Activity) int {
		return cmp.Or(compareSpend(&a.Spend, &b.Spend), b.Uses-a.Uses, cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Label, b.Label))
	})
	return rows
}

func (a *Activity) absorb(other *Activity) {
	a.Merge(&other.Spend)
	a.Uses, a.Errors, a.Denied = a.Uses+other.Uses, a.Errors+other.Errors, a.Denied+other.Denied
	a.Unjudged += other.Unjudged
	a.Carry, a.Longest = a.Carry+other.Carry, max(a.Longest, other.Longest)
	a.totalMS, a.waitedMS = a.totalMS+other.totalMS, a.waitedMS+other.waitedMS
	if a.Longest != 0 {
		a.Total = transcript.Millis(a.totalMS)
	}
	if a.Waited != 0 || other.Waited != 0 {
		a.Waited = transcript.Millis(a.waitedMS)
	}
}

// activitySums are the rows of the activity split.
type activitySums struct {
	rows map[activity]*Activity
	// byKind has the rows of the kinds of tool in one thread, which spares hashing a label for each use.
	thread *ledger.Thread
	byKind []*Activity
}

func (sums *activitySums) row(doing activity) *Activity {
	row := sums.rows[doing]
	if row == nil {
		row = &Activity{}
		sums.rows[doing] = row
	}
	return row
}

func (sums *activitySums) rowOfUse(u *ledger.Use) *Activity {
	if u.Thread != sums.thread {
		sums.thread, sums.byKind = u.Thread, append(sums.byKind[:0], make([]*Activity, len(u.Thread.Kinds))...)
	}
	row := &sums.byKind[u.Tool.Kind]
	if *row == nil {
		*row = sums.row(activityOfKind(u.Kind()))
	}
	return *row
}

func newActivitySums() activitySums {
	return activitySums{rows: map[activity]*Activity{}}
}

func (sums *activitySums) add(p *Picked) {
	for e := range p.Calls() {
		for doing, s := range p.shares(e) {
			switch {
			case !p.wants(doing.bucket):
			case s.use != nil:
				sums.rowOfUse(s.use).Add(e, s)
			default:
				sums.row(doing).Add(e, s)
			}
		}
	}
	for i, result := range p.carry().results {
		if u := &p.Family.Uses[i]; p.hasUse(u) {
			sums.rowOfUse(u).count(u, result.cost)
		} else if result.cost > 0 && p.wants(u.Kind().Bucket) {
			sums.rowOfUse(u).Carry += result.cost
		}
	}
	sums.addApprovals(p)
	sums.thread = nil
}

func (sums *activitySums) merge(other *activitySums) {
	for doing, row := range other.rows {
		sums.row(doing).absorb(row)
	}
}

func (a *Activity) count(u *ledger.Use, carry transcript.Money) {
	tool := u.Tool
	a.uncounted = a.uncounted || u.Entry == transcript.None
	if tool.Flags&transcript.Unjudged != 0 {
		a.Unjudged++
	}
	ms, _ := tool.Duration.Millis()
	a.Uses, a.Carry, a.totalMS, a.Longest = a.Uses+1, a.Carry+carry, a.totalMS+ms, max(a.Longest, tool.Duration)
	if tool.Flags&transcript.Failed != 0 {
		a.Errors++
	}
	if tool.Flags&transcript.Denied != 0 {
		a.Denied++
	}
}

// addApprovals gives each wait for an approval to a use of that tool, in turn. Approvals name no use.
func (sums *activitySums) addApprovals(p *Picked) {
	f := p.Family
	waiting := map[*ledger.Conversation]map[string][]transcript.Approval{}
	for _, c := range f.Conversations {
		if s := slices.IndexFunc(c.Threads, func(s *ledger.Thread) bool { return len(s.Approvals) > 0 }); s >= 0 {
			waiting[c] = map[string][]transcript.Approval{}
			for _, approval := range c.Threads[s].Approvals {
				waiting[c][approval.Tool] = append(waiting[c][approval.Tool], approval)
			}
		}
	}
	for i := 0; len(waiting) > 0 && i < len(f.Uses); i++ {
		u := &f.Uses[i]
		byTool, name := waiting[u.Thread.Conversation], u.Kind().Name
		if len(byTool[name]) == 0 {
			continue
		}
		if p.hasUse(u) {
			sums.rowOfUse(u).approve(u, byTool[name][0])
		}
		byTool[name] = byTool[name][1:]
	}
}

func (a *Activity) approve(u *ledger.Use, approval transcript.Approval) {
	if ms, known := approval.Waited.Millis(); known {
		a.waitedMS += ms
		a.Waited = transcript.Millis(a.waitedMS)
	}
	// A driven conversation does not know why its tool failed.
	if approval.Denied && len(u.Thread.Approvals) == 0 && u.Tool.Flags&transcript.Denied == 0 {
		a.Denied++
	}
}
