package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A rereading is one conversation's reads of the same part of a file, with no edit of it between.
// Results of equal bytes and lines are taken for the same part.
type rereading struct {
	first *use
	// earlier is the rereading of another part of the file since its last edit, or None.
	earlier int32
	reads   int32
	// cost is the carry of every read but the first.
	cost transcript.Money
}

// repeatedReads finds files that one conversation read again and again without changing them.
func (v *View) repeatedReads() Finding {
	finding, files := Finding{Kind: RepeatedRead}, map[uint32]bool{}
	var top rereading
	v.eachRereading(func(r *rereading) {
		if r.reads < readsOfOneFile || r.cost == 0 {
			return
		}
		finding.Cost, files[r.first.tool.Target] = finding.Cost+r.cost, true
		if r.cost > top.cost || r.cost == top.cost && r.first.tool.Key.Hi < top.first.tool.Key.Hi {
			top = *r
		}
	})
	if len(files) > 0 {
		finding.Count, finding.Top = len(files), top.first.instance(int64(top.reads))
		finding.ShownBy = Lookup{Report: "results", Session: finding.Top.Session, Bucket: transcript.BucketRead.String()}
	}
	return finding
}

func (v *View) eachRereading(visit func(*rereading)) {
	var reader *conversation
	var runs []rereading
	latest := map[uint32]int32{}
	finish := func() {
		for i := range runs {
			visit(&runs[i])
			delete(latest, runs[i].first.tool.Target)
		}
		runs = runs[:0]
	}
	for index, results := range v.carry().results {
		for i := range results {
			u := &v.families[index].uses[i]
			if u.tool.Target == 0 || u.turn == nil || u.tool.Flags&transcript.Failed != 0 {
				continue
			}
			// A conversation's uses lie together.
			if u.strand.conversation != reader {
				reader = u.strand.conversation
				finish()
			}
			if u.kind().Bucket != transcript.BucketRead {
				delete(latest, u.tool.Target)
				continue
			}
			last, known := latest[u.tool.Target]
			if !known {
				last = transcript.None
			}
			if run := samePart(runs, last, u.tool); run != nil {
				run.reads, run.cost = run.reads+1, run.cost+results[i].cost
			} else if u.tool.Bytes > 0 { // Nothing tells one image from another.
				latest[u.tool.Target], runs = int32(len(runs)), append(runs, rereading{first: u, earlier: last, reads: 1})
			}
		}
	}
	finish()
}

// samePart goes back from runs[at] to the rereading that read repeats, or returns nil.
func samePart(runs []rereading, at int32, read *transcript.ToolUse) *rereading {
	// The bound keeps endless paging through one file from being quadratic.
	const reach = 64
	for left := reach; left > 0 && at != transcript.None; left, at = left-1, runs[at].earlier {
		if first := runs[at].first.tool; first.Bytes == read.Bytes && first.Lines == read.Lines {
			return &runs[at]
		}
	}
	return nil
}

// polling finds turns in which call after call only waited.
func (v *View) polling() Finding {
	type waits struct {
		calls int
		cost  transcript.Money
	}
	finding := Finding{Kind: Polling}
	byTurn := map[*turn]waits{}
	for _, f := range v.families {
		if !slices.ContainsFunc(f.members, hasWaitingTool) {
			continue
		}
		for e := range v.picked(f) {
			if e.firstUse == transcript.None || !f.uses[e.firstUse].activity().isWaiting() {
				continue
			}
			w := byTurn[e.turn]
			for doing, s := range f.shares(e) {
				if doing.isWaiting() && v.wants(doing.bucket) {
					w.cost += s.cost
				}
			}
			byTurn[e.turn] = waits{w.calls + 1, w.cost}
		}
	}
	var top *turn
	for t, w := range byTurn {
		if w.calls < waitsInOneTurn {
			continue
		}
		finding.Cost, finding.Count = finding.Cost+w.cost, finding.Count+w.calls
		if top == nil || cmp.Or(cmp.Compare(byTurn[top].cost, w.cost), compareTurns(t, top)) < 0 {
			top = t
		}
	}
	if top != nil {
		finding.Top = Instance{Session: top.session.ID, Times: int64(byTurn[top].calls)}
		finding.ShownBy = Lookup{Report: "tools", Bucket: v.pollingBucket()}
	}
	return finding
}

// pollingBucket returns the bucket that holds most of what waiting cost. A sleep is a shell command.
func (v *View) pollingBucket() string {
	wait, bash := transcript.BucketWait.String(), transcript.BucketBash.String()
	costs := map[string]transcript.Money{}
	for _, row := range v.Tools() {
		if row.Bucket == wait || row.Bucket == bash && row.Label == "sleep" {
			costs[row.Bucket] += row.Cost
		}
	}
	if costs[bash] > costs[wait] {
		return bash
	}
	return wait
}

func hasWaitingTool(m *member) bool {
	return slices.ContainsFunc(m.thread.Kinds, func(k transcript.ToolKind) bool { return activity{k.Bucket, k.Label}.isWaiting() })
}

func (a activity) isWaiting() bool {
	return a.bucket == transcript.BucketWait || a.bucket == transcript.BucketBash && a.label == "sleep"
}
