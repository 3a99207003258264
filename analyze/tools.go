package analyze

import (
	"cmp"
	"slices"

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

// Tools splits the bill by bucket and label, dearest first.
func (v *View) Tools() []Activity { return v.activities(func(a activity) activity { return a }) }

// Buckets splits the bill by bucket alone, dearest first.
func (v *View) Buckets() []Activity {
	return v.activities(func(a activity) activity { return activity{bucket: a.bucket} })
}

// activities sums the finest split, which is worked out once, into coarser rows.
func (v *View) activities(coarsen func(activity) activity) []Activity {
	index := map[activity]int{}
	var rows []Activity
	for doing, fine := range v.activity() {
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
	a.merge(&other.Spend)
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

// activitySums finds a row by the address of a tool's kind, which spares hashing its label for each use.
type activitySums struct {
	rows   map[activity]*Activity
	byKind map[*transcript.ToolKind]*Activity
}

func (s *activitySums) row(doing activity) *Activity {
	row := s.rows[doing]
	if row == nil {
		row = &Activity{}
		s.rows[doing] = row
	}
	return row
}

func (s *activitySums) rowOfKind(kind *transcript.ToolKind) *Activity {
	row := s.byKind[kind]
	if row == nil {
		row = s.row(activity{kind.Bucket, kind.Label})
		s.byKind[kind] = row
	}
	return row
}

func (v *View) sumActivity() map[activity]*Activity {
	results := v.carry().results
	workers := eachFamily(v.families, func() *activitySums {
		return &activitySums{rows: map[activity]*Activity{}, byKind: map[*transcript.ToolKind]*Activity{}}
	}, func(sums *activitySums, index int) {
		f := v.families[index]
		clear(sums.byKind)
		for e := range v.picked(f) {
			for doing, s := range f.shares(e) {
				switch {
				case !v.wants(doing.bucket):
				case s.kind != nil:
					sums.rowOfKind(s.kind).add(e, s)
				default:
					sums.row(doing).add(e, s)
				}
			}
		}
		for i := range f.uses {
			u, carry := &f.uses[i], results[index][i].cost
			if v.hasUse(f, u) {
				sums.rowOfKind(u.kind()).count(u, carry)
			} else if carry > 0 && v.wants(u.kind().Bucket) {
				sums.rowOfKind(u.kind()).Carry += carry
			}
		}
		v.sumApprovals(sums, f)
	})
	for _, other := range workers[1:] {
		for doing, row := range other.rows {
			workers[0].row(doing).absorb(row)
		}
	}
	return workers[0].rows
}

func (a *Activity) count(u *use, carry transcript.Money) {
	tool := u.tool
	a.uncounted = a.uncounted || u.entry == transcript.None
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

// sumApprovals books each wait for an approval to a use of that tool, in turn. Approvals name no use.
func (v *View) sumApprovals(sums *activitySums, f *family) {
	waiting := map[*conversation]map[string][]transcript.Approval{}
	for _, c := range f.conversations {
		if s := slices.IndexFunc(c.strands, func(s *strand) bool { return len(s.Approvals) > 0 }); s >= 0 {
			waiting[c] = map[string][]transcript.Approval{}
			for _, approval := range c.strands[s].Approvals {
				waiting[c][approval.Tool] = append(waiting[c][approval.Tool], approval)
			}
		}
	}
	for i := 0; len(waiting) > 0 && i < len(f.uses); i++ {
		u := &f.uses[i]
		byTool, name := waiting[u.strand.conversation], u.kind().Name
		if len(byTool[name]) == 0 {
			continue
		}
		if v.hasUse(f, u) {
			sums.rowOfKind(u.kind()).approve(u, byTool[name][0])
		}
		byTool[name] = byTool[name][1:]
	}
}

func (a *Activity) approve(u *use, approval transcript.Approval) {
	if ms, known := approval.Waited.Millis(); known {
		a.waitedMS += ms
		a.Waited = transcript.Millis(a.waitedMS)
	}
	// A driven conversation does not know why its tool failed.
	if approval.Denied && len(u.strand.Approvals) == 0 && u.tool.Flags&transcript.Denied == 0 {
		a.Denied++
	}
}
