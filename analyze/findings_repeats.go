package analyze

import (
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A rereading is one conversation's reads of the same part of a file, with no edit of it between.
// Results of equal bytes and lines are taken for the same part.
type rereading struct {
	first *ledger.Use
	// earlier is the rereading of another part of the file since its last edit, or None.
	earlier int32
	reads   int32
	// cost is the carry of every read but the first.
	cost transcript.Money
}

// addRereads finds files that one conversation read again and again without changing them.
func (s *findingSums) addRereads(p *Picked) {
	s.readings.each(p, func(run *rereading) {
		if run.reads < readsOfOneFile || run.cost == 0 {
			return
		}
		first, reads := run.first, int64(run.reads)
		s.rereads.cost, s.rereadFiles[first.Tool.Target] = s.rereads.cost+run.cost, true
		if r := p.rankOf(first.Thread.Conversation, 0, [4]int64{-int64(run.cost), orderOf(first.Tool.Key)}); s.rereads.top.admits(&r) {
			s.rereads.top.put(&r, func() Instance { return instanceOf(first, 0, reads) })
		}
	})
}

func (s *findingSums) repeatedReads() Finding {
	finding := s.rereads.finding(RepeatedRead)
	finding.Count = len(s.rereadFiles)
	finding.ShownBy = Lookup{Report: "results", Session: finding.Top.Session, Bucket: transcript.BucketRead.String()}
	return finding
}

// readings follow the reads of one conversation after another, reusing their memory.
type readings struct {
	runs []rereading
	// latest has the index of each file's latest run since its last edit.
	latest map[uint32]int32
}

// each visits every run of reads in a family.
func (r *readings) each(p *Picked, visit func(*rereading)) {
	var reader *ledger.Conversation
	for i, result := range p.carry().results {
		u := &p.Family.Uses[i]
		if u.Tool.Target == 0 || u.Turn == nil || u.Tool.Flags&transcript.Failed != 0 {
			continue
		}
		// A conversation's uses lie together.
		if u.Thread.Conversation != reader {
			reader = u.Thread.Conversation
			r.finish(visit)
		}
		r.take(u, result.cost)
	}
	r.finish(visit)
}

func (r *readings) take(u *ledger.Use, carry transcript.Money) {
	if u.Kind().Bucket != transcript.BucketRead {
		delete(r.latest, u.Tool.Target)
		return
	}
	last, known := r.latest[u.Tool.Target]
	if !known {
		last = transcript.None
	}
	if run := samePart(r.runs, last, u.Tool); run != nil {
		run.reads, run.cost = run.reads+1, run.cost+carry
	} else if u.Tool.Bytes > 0 { // Nothing tells one image from another.
		r.latest[u.Tool.Target], r.runs = int32(len(r.runs)), append(r.runs, rereading{first: u, earlier: last, reads: 1})
	}
}

func (r *readings) finish(visit func(*rereading)) {
	for i := range r.runs {
		visit(&r.runs[i])
	}
	clear(r.runs)
	clear(r.latest)
	r.runs = r.runs[:0]
}

// samePart goes back from runs[at] to the rereading that read repeats, or returns nil.
func samePart(runs []rereading, at int32, read *transcript.ToolUse) *rereading {
	// The bound keeps endless paging through one file from being quadratic.
	const reach = 64
	for left := reach; left > 0 && at != transcript.None; left, at = left-1, runs[at].earlier {
		if first := runs[at].first.Tool; first.Bytes == read.Bytes && first.Lines == read.Lines {
			return &runs[at]
		}
	}
	return nil
}

// addPolls finds turns in which call after call only waited.
func (s *findingSums) addPolls(p *Picked) {
	type waits struct {
		calls int
		cost  transcript.Money
	}
	var byTurn map[*ledger.Turn]waits
	for e := range p.Calls() {
		if e.FirstUse == transcript.None || !activityOfKind(p.Family.Uses[e.FirstUse].Kind()).isWaiting() {
			continue
		}
		if byTurn == nil {
			byTurn = map[*ledger.Turn]waits{}
		}
		w := byTurn[e.Turn]
		for doing, share := range p.shares(e) {
			if doing.isWaiting() && p.wants(doing.bucket) {
				w.cost += share.Cost
			}
		}
		byTurn[e.Turn] = waits{w.calls + 1, w.cost}
	}
	for t, w := range byTurn {
		if w.calls < waitsInOneTurn {
			continue
		}
		s.polls.cost, s.polls.count = s.polls.cost+w.cost, s.polls.count+w.calls
		if r := p.rankOfTurn(t, [4]int64{-int64(w.cost)}); s.polls.top.admits(&r) {
			instance := Instance{Session: t.Session.ID, Times: int64(w.calls)}
			s.polls.top.put(&r, func() Instance { return instance })
		}
	}
}

// polling points to the bucket that holds most of what waiting cost. A sleep is a shell command.
func (s *findingSums) polling(activities *activitySums) Finding {
	costs := map[transcript.Bucket]transcript.Money{}
	for doing, row := range activities.rows {
		if doing.isWaiting() {
			costs[doing.bucket] += row.Cost
		}
	}
	finding := s.polls.finding(Polling)
	finding.ShownBy = Lookup{Report: "tools", Bucket: transcript.BucketWait.String()}
	if costs[transcript.BucketBash] > costs[transcript.BucketWait] {
		finding.ShownBy.Bucket = transcript.BucketBash.String()
	}
	return finding
}

func (a activity) isWaiting() bool {
	return a.bucket == transcript.BucketWait || a.bucket == transcript.BucketBash && a.label == "sleep"
}
