package analyze

import (
	"cmp"
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// A replayer walks each strand of a family from its beginning, sizing what its calls sent and
// charging the picked ones to it. Copied calls are walked too: they show how the prompt grew.
type replayer struct {
	view *View
	*family
	books  *books
	prompt prompt
	// pass takes each account's balance when a strand ends.
	pass func(c *conversation, number int32, amount *balance)
	// itemised, if set, takes each picked call's own split, which parts collects.
	itemised func(*entry, *partSums)
	parts    partSums
	// stops are the points at which another strand, or a rewind, will want a snapshot.
	stops map[*strand][]*stop
	bases map[*strand]*stop
}

type stop struct {
	at    transcript.Mark
	taken *snapshot
}

func newReplayer(v *View) *replayer {
	r := &replayer{view: v, books: newBooks(), stops: map[*strand][]*stop{}, bases: map[*strand]*stop{}}
	r.prompt.books = r.books
	return r
}

// replay works through one family and returns what each of its tool results carried.
func (r *replayer) replay(f *family) []result {
	r.family, r.books.results = f, make([]result, len(f.uses))
	clear(r.stops)
	clear(r.bases)
	for _, c := range f.conversations {
		for _, s := range c.strands {
			if base, at := f.baseOf(s); base != nil {
				r.bases[s] = r.stopAt(base, at)
			}
		}
	}
	for _, c := range f.conversations {
		host, guests := f.guestsOf(c)
		for _, s := range c.strands {
			if s == host {
				r.walk(s, guests)
			} else if s.worked && (!s.Sidecar || host == nil) {
				r.walk(s, nil)
			}
		}
	}
	// Usage taken from totals lies at the end, and in no strand's calls.
	for i := len(f.entries) - 1; i >= 0 && f.entries[i].index == transcript.None; i-- {
		r.pay(int32(i), false)
		r.close(f.entries[i].conversation())
	}
	return r.books.results
}

func (r *replayer) close(c *conversation) {
	r.books.close(func(number int32, amount *balance) { r.pass(c, number, amount) })
}

func (r *replayer) stopAt(s *strand, at transcript.Mark) *stop {
	wanted := &stop{at: at}
	r.stops[s] = append(r.stops[s], wanted)
	return wanted
}

// baseOf returns the point in another strand from which s carries on without repeating it.
func (f *family) baseOf(s *strand) (*strand, transcript.Mark) {
	switch {
	case s.Base.Thread == "" || !s.worked:
	case s.Base.Call.IsZero():
		base := f.baseByPosition(s)
		if base == nil {
			break
		}
		if firstLeft := base.turnFrom(s.Base.Position); firstLeft < len(base.Turns) {
			return base, base.Turns[firstLeft].At
		}
		return base, base.Here()
	default:
		var at int
		if s.repeatsBase() {
			at = int(s.entryOf[0])
		} else if at = slices.IndexFunc(f.entries, func(e entry) bool { return e.call.Key == s.Base.Call }); at < 0 {
			break
		}
		if e := &f.entries[at]; e.plan.strand != s {
			return e.plan.strand, e.plan.strand.after(e.index)
		}
	}
	return nil, transcript.Mark{}
}

// repeatsBase reports whether a strand opens with a copy of the last call that it inherited.
func (s *strand) repeatsBase() bool {
	return !s.Base.Call.IsZero() && len(s.Calls) > 0 && s.Calls[0].Key == s.Base.Call
}

// after returns the point just after a call.
func (s *strand) after(call int32) transcript.Mark {
	arrivals := sort.Search(len(s.Arrivals), func(i int) bool { return s.Arrivals[i].Calls > call })
	return transcript.Mark{Calls: call + 1, Arrivals: int32(arrivals)}
}

// guestsOf returns the calls that sidecars hold for a conversation, in order, and the strand
// among whose own calls they belong.
func (f *family) guestsOf(c *conversation) (host *strand, guests []*entry) {
	for _, s := range c.strands {
		if host == nil && s.worked && !s.Sidecar {
			host = s
		}
		for i := 0; s.Sidecar && s.worked && i < len(s.Calls); i++ {
			if e := f.owned(s, i); e != nil {
				guests = append(guests, e)
			}
		}
	}
	slices.SortStableFunc(guests, func(a, b *entry) int { return cmp.Compare(a.call.Time, b.call.Time) })
	return host, guests
}

func reached(at, mark transcript.Mark) bool {
	return at.Calls >= mark.Calls && at.Arrivals >= mark.Arrivals
}

// walk replays one strand.
func (r *replayer) walk(s *strand, guests []*entry) {
	at := r.begin(s)
	rewinds, compactions := s.Rewinds, s.Compactions
	clearings, reach := s.Clearings, clearingPasses*(len(r.prompt.segments)+len(s.Calls)+len(s.Arrivals))
	var compacted transcript.Time
	targets := make([]*stop, len(rewinds))
	for i := range rewinds {
		targets[i] = r.stopAt(s, rewinds[i].To)
	}
	stops := r.stops[s]
	slices.SortStableFunc(stops, func(a, b *stop) int {
		return cmp.Or(cmp.Compare(a.at.Calls, b.at.Calls), cmp.Compare(a.at.Arrivals, b.at.Arrivals))
	})

	for {
		for ; len(rewinds) > 0 && reached(at, rewinds[0].At); rewinds, targets = rewinds[1:], targets[1:] {
			if targets[0].taken != nil {
				r.prompt.restore(targets[0].taken, false)
			}
		}
		for ; len(clearings) > 0 && reached(at, clearings[0].At); clearings = clearings[1:] {
			reach = r.prompt.clearResults(clearings[0].Tools, r.uses, reach)
		}
		for ; len(stops) > 0 && reached(at, stops[0].at); stops = stops[1:] {
			stops[0].taken = r.prompt.snapshot()
		}
		for ; len(compactions) > 0 && reached(at, compactions[0].At); compactions = compactions[1:] {
			guests = r.admit(guests, compactions[0].Time)
			r.prompt.compact(compactions[0].Keep)
			compacted = compactions[0].Time
		}
		switch {
		case int(at.Arrivals) < len(s.Arrivals) && s.Arrivals[at.Arrivals].Calls <= at.Calls:
			r.arrive(s, int(at.Arrivals))
			at.Arrivals++
		case int(at.Calls) < len(s.Calls):
			guests = r.admit(guests, s.Calls[at.Calls].Time-1)
			r.call(s, int(at.Calls), compacted)
			at.Calls++
		default:
			r.admit(guests, endOfTime)
			r.prompt.lift(0)
			r.close(s.conversation)
			return
		}
	}
}

// begin empties the prompt, or fills it with what the strand inherited, and returns where to start.
func (r *replayer) begin(s *strand) transcript.Mark {
	p := &r.prompt
	p.step.pieces, p.opened, p.compacted, p.habit = p.step.pieces[:0], false, false, habitUnknown
	if base := r.bases[s]; base != nil && base.taken != nil {
		p.restore(base.taken, true)
		if s.repeatsBase() {
			return s.after(0)
		}
	}
	return transcript.Mark{}
}

// admit replays the guests up to a time, and returns the rest.
func (r *replayer) admit(guests []*entry, until transcript.Time) []*entry {
	for ; len(guests) > 0 && guests[0].call.Time <= until; guests = guests[1:] {
		s, index := guests[0].plan.strand, guests[0].index
		for i := s.after(index - 1).Arrivals; i < s.after(index).Arrivals; i++ {
			r.arrive(s, int(i))
		}
		r.call(s, int(index), 0)
	}
	return guests
}

func (r *replayer) arrive(s *strand, index int) {
	p, ref := arrivalPiece(s, index), s.Arrivals[index].Ref
	switch {
	case ref == transcript.None:
		p.account = plainAccount(p.part)
	case p.part == transcript.PartToolResults:
		tool := &s.Tools[ref]
		p.account, p.use = r.books.ofBucket[s.Kinds[tool.Kind].Bucket], s.useOf[ref]
		if p.use != transcript.None && r.uses[p.use].tool.Bytes == tool.Bytes {
			p.flags |= pieceResult
		}
	default:
		p.account = r.books.number(account{p.part, s.Labels[ref]})
	}
	r.prompt.step.add(p)
}

// call replays one call. compacted is the time of the last compaction that lies before it in the strand.
func (r *replayer) call(s *strand, index int, compacted transcript.Time) {
	e := &r.entries[s.entryOf[index]]
	call, own := e.call, e.plan.strand == s && int(e.index) == index
	if !s.sendsConversation(call) {
		if own {
			r.pay(s.entryOf[index], false)
		}
		return
	}

	p := &r.prompt
	p.step.bytesPerToken = e.plan.bytesPerToken
	if !own && call.Purpose == transcript.PurposeWork && call.Time < compacted {
		// A fork copies the replies that survived a compaction after it. Their prompts are gone.
		p.reply(call, int32(index))
		return
	}
	transient := 0
	for i := range p.step.pieces {
		if p.step.pieces[i].is(pieceTransient) {
			transient = len(p.step.pieces) + 1
		}
	}
	p.send(promptSize(call), call.Purpose == transcript.PurposeCompaction)
	if own {
		undo := p.leaveOutFixed(promptSize(call), call.Usage.CacheRead)
		r.pay(s.entryOf[index], true)
		if undo != nil {
			p.restore(undo, false)
		}
	}
	if transient > 0 {
		p.retain(max(0, len(p.segments)-transient), func(x *piece) bool { return !x.is(pieceTransient) })
	}
	if call.Purpose == transcript.PurposeWork {
		p.reply(call, int32(index))
	}
}
