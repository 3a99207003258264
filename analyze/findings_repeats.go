package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A rereading is one conversation's reads of one file, less those that followed an edit of it.
type rereading struct {
	first   *use
	changed bool
	reads   int64
	// cost is the carry of every read but the first.
	cost transcript.Money
}

// repeatedReads finds files that one conversation read again and again without changing them.
func (v *View) repeatedReads() Finding {
	finding, files := Finding{Kind: "repeated_read"}, int64(0)
	var dearest rereading
	v.eachRereading(func(r *rereading) {
		if r.reads < readsOfOneFile || r.cost == 0 {
			return
		}
		finding.Cost, files = finding.Cost+r.cost, files+1
		if r.cost > dearest.cost || r.cost == dearest.cost && r.first.tool.Key.Hi < dearest.first.tool.Key.Hi {
			dearest = *r
		}
	})
	if files > 0 {
		finding.Session = dearest.first.turn.session.ID
		finding.Evidence = fmt.Sprintf("%s was read %d times with no edit between", dearest.first.quote(), dearest.reads)
	}
	if files > 1 {
		finding.Evidence += ", and " + counted(files-1, "other file", "other files") + " likewise"
	}
	return finding
}

func (v *View) eachRereading(visit func(*rereading)) {
	var reader *conversation
	var files []rereading
	byTarget := map[uint32]int{}
	finish := func() {
		for i := range files {
			visit(&files[i])
			delete(byTarget, files[i].first.tool.Target)
		}
		files = files[:0]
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
			at, known := byTarget[u.tool.Target]
			switch isRead := u.kind().Bucket == transcript.BucketRead; {
			case !known && isRead:
				byTarget[u.tool.Target], files = len(files), append(files, rereading{first: u, reads: 1})
			case !known:
			case !isRead || files[at].changed:
				files[at].changed = !isRead
			default:
				files[at].reads, files[at].cost = files[at].reads+1, files[at].cost+results[i].cost
			}
		}
	}
	finish()
}

// polling finds turns in which call after call only waited.
func (v *View) polling() Finding {
	type waits struct {
		calls int64
		cost  transcript.Money
	}
	finding, calls := Finding{Kind: "polling"}, int64(0)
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
	var dearest *turn
	for t, w := range byTurn {
		if w.calls < waitsInOneTurn {
			continue
		}
		finding.Cost, calls = finding.Cost+w.cost, calls+w.calls
		if dearest == nil || cmp.Or(cmp.Compare(byTurn[dearest].cost, w.cost), compareTurns(t, dearest)) < 0 {
			dearest, finding.Session = t, t.session.ID
		}
	}
	finding.Evidence = fmt.Sprintf("%s calls waited or polled, %s of them in one turn", grouped(calls), grouped(byTurn[dearest].calls))
	return finding
}

func hasWaitingTool(m *member) bool {
	return slices.ContainsFunc(m.thread.Kinds, func(k transcript.ToolKind) bool { return activity{k.Bucket, k.Label}.isWaiting() })
}

func (a activity) isWaiting() bool {
	return a.bucket == transcript.BucketWait || a.bucket == transcript.BucketBash && a.label == "sleep"
}
