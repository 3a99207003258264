package timeline

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// A Family is the threads that may inherit from one another, with what the ledger knows of them.
type Family struct {
	// Threads has each thread after the one that it carries on from.
	Threads []*Thread
	// Uses is how many tool uses the ledger has numbered, and Tool returns the record of one.
	Uses int
	Tool func(use int32) *transcript.ToolUse
}

// A Thread is one source's record of a conversation.
type Thread struct {
	*transcript.Thread
	// Conversation is the ledger's number for the conversation.
	Conversation int32
	// Call returns the ledger's account of one of Calls.
	Call func(index int32) Call
	// Uses runs parallel to Tools, and has the ledger's number for each, or None.
	Uses []int32
	// Guests are calls of the conversation that sidecar files hold, in order of time.
	Guests []Guest
	// From is the thread that this one carries on from without repeating it, or nil. FromMark is
	// the point in it.
	From     *Thread
	FromMark transcript.Mark

	// stops are the points at which another thread, or a rewind, needs a snapshot.
	stops []*stop
	base  *stop
	// firstShare is where its calls begin in the measurer's firstShares, if sharesListed is that one's count of families.
	firstShare, sharesListed int
}

// A Guest is the call at an index of a sidecar thread.
type Guest struct {
	Thread *Thread
	Index  int32
}

type stop struct {
	at    transcript.Mark
	taken *snapshot
}

func (t *Thread) stopAt(at transcript.Mark) *stop {
	wanted := &stop{at: at}
	t.stops = append(t.stops, wanted)
	return wanted
}

// After returns the point in a thread just after one of its calls.
func After(t *transcript.Thread, call int32) transcript.Mark {
	arrivals := sort.Search(len(t.Arrivals), func(i int) bool { return t.Arrivals[i].Calls > call })
	return transcript.Mark{Calls: call + 1, Arrivals: int32(arrivals)}
}

// RepeatsBase reports whether a thread opens with a copy of the last call that it inherited.
func RepeatsBase(t *transcript.Thread) bool {
	return !t.Base.Call.IsZero() && len(t.Calls) > 0 && t.Calls[0].Key == t.Base.Call
}

// A Measurer measures one family after another, reusing its memory. It is for one goroutine.
type Measurer struct {
	// Accounts names the accounts of the pieces.
	Accounts *Accounts

	family *Family
	prompt prompt
	cache  cacheFollower
	// step is the one being built, and yield receives it. yield is nil once it wants no more.
	step  Step
	yield func(*Step) bool
	// prompted and compaction are what has happened since the last call that sent the conversation.
	prompted   bool
	compaction *transcript.Compaction
	// ahead are the thread's compactions that have not been reached.
	ahead []transcript.Compaction
	// model is the one that the waiting pieces are estimated for.
	model string
	// families counts those measured. firstShares has, for each call of the last, its first argument share.
	families    int
	firstShares []int32
}

// NewMeasurer returns a measurer with no accounts but the standard ones.
func NewMeasurer() *Measurer {
	m := &Measurer{Accounts: newAccounts()}
	m.prompt.waiting.bytesPerToken = bytesPerToken(m.model)
	return m
}

// Measure yields the timeline of each of a family's threads. A timeline can be walked once, and only
// before the next is yielded. A fork inherits nothing from a thread that was not walked.
func (m *Measurer) Measure(f *Family) iter.Seq2[*Thread, Timeline] {
	return func(yield func(*Thread, Timeline) bool) {
		m.family, m.prompt.results, m.prompt.serial = f, make([]ResultSize, f.Uses), 0
		m.families, m.firstShares, m.Accounts.arguments = m.families+1, m.firstShares[:0], m.Accounts.arguments[:0]
		for _, t := range f.Threads {
			if t.From != nil {
				t.base = t.From.stopAt(t.FromMark)
			}
		}
		for _, t := range f.Threads {
			if !yield(t, func(each func(*Step) bool) { m.yield = each; m.walk(t) }) {
				break
			}
		}
		m.family, m.yield, m.ahead, m.step, m.cache = nil, nil, nil, Step{}, cacheFollower{}
	}
}

// Results returns the size of each tool result in the last family, by the number of its use.
func (m *Measurer) Results() []ResultSize { return m.prompt.results }

func reached(at, mark transcript.Mark) bool {
	return at.Calls >= mark.Calls && at.Arrivals >= mark.Arrivals
}

// walk goes through a thread's arrivals and calls in order.
func (m *Measurer) walk(t *Thread) {
	p, at := &m.prompt, m.begin(t)
	guests, rewinds, compactions := t.Guests, t.Rewinds, t.Compactions
	clearings, reach := t.Clearings, clearingPasses*(len(p.sent)+len(t.Calls)+len(t.Arrivals))
	var compacted transcript.Time
	targets := make([]*stop, len(rewinds))
	for i := range rewinds {
		targets[i] = t.stopAt(rewinds[i].To)
	}
	stops := t.stops
	slices.SortStableFunc(stops, func(a, b *stop) int {
		return cmp.Or(cmp.Compare(a.at.Calls, b.at.Calls), cmp.Compare(a.at.Arrivals, b.at.Arrivals))
	})

	for m.yield != nil {
		m.ahead = compactions
		for ; len(rewinds) > 0 && reached(at, rewinds[0].At); rewinds, targets = rewinds[1:], targets[1:] {
			if targets[0].taken != nil {
				p.restore(targets[0].taken)
			}
		}
		for ; len(clearings) > 0 && reached(at, clearings[0].At); clearings = clearings[1:] {
			reach = p.clearResults(clearings[0].Tools, m.family.Tool, reach)
		}
		for ; len(stops) > 0 && reached(at, stops[0].at); stops = stops[1:] {
			stops[0].taken = p.snapshot()
		}
		for ; len(compactions) > 0 && reached(at, compactions[0].At); compactions = compactions[1:] {
			guests = m.admit(guests, compactions[0].Time)
			m.ahead = compactions[1:]
			p.compact(compactions[0].Keep)
			m.compaction, compacted = &compactions[0], compactions[0].Time
		}
		switch {
		case int(at.Arrivals) < len(t.Arrivals) && t.Arrivals[at.Arrivals].Calls <= at.Calls:
			m.arrive(t, int(at.Arrivals))
			at.Arrivals++
		case int(at.Calls) < len(t.Calls):
			guests = m.admit(guests, t.Calls[at.Calls].Time-1)
			m.step = stepOf(t.Call(at.Calls))
			m.cache.follow(at.Calls, &m.step)
			m.call(t, at.Calls, compacted)
			at.Calls++
		default:
			m.admit(guests, math.MaxInt64)
			return
		}
	}
}

// begin empties the prompt, or fills it with what the thread inherited, and returns where to start.
func (m *Measurer) begin(t *Thread) transcript.Mark {
	m.prompt.reset()
	m.cache, m.prompted, m.compaction = newCacheFollower(t), false, nil
	if t.base == nil || t.base.taken == nil {
		return transcript.Mark{}
	}
	m.prompt.inherit(t.base.taken)
	if !RepeatsBase(t.Thread) {
		return transcript.Mark{}
	}
	m.cache.follow(0, new(stepOf(t.Call(0))))
	return After(t.Thread, 0)
}

// admit walks the guests up to a time, and returns the rest.
func (m *Measurer) admit(guests []Guest, until transcript.Time) []Guest {
	for ; len(guests) > 0; guests = guests[1:] {
		t, index := guests[0].Thread, guests[0].Index
		call := t.Call(index)
		if call.Logged.Time > until {
			break
		}
		for i := After(t.Thread, index-1).Arrivals; i < After(t.Thread, index).Arrivals; i++ {
			m.arrive(t, int(i))
		}
		m.step = stepOf(call)
		m.call(t, index, 0)
	}
	return guests
}

func (m *Measurer) arrive(t *Thread, index int) {
	p, ref := arrivalPiece(t.Thread, index), t.Arrivals[index].Ref
	switch {
	case ref == transcript.None:
	case p.Part == transcript.PartToolResults:
		tool := &t.Tools[ref]
		p.Account, p.Use = resultAccount(t.Kinds[tool.Kind].Bucket), t.Uses[ref]
		if p.Use != transcript.None && m.family.Tool(p.Use).Bytes == tool.Bytes {
			p.flags |= pieceResult
		}
	default:
		p.Account = m.Accounts.number(Account{p.Part, t.Labels[ref]})
	}
	m.prompted = m.prompted || p.Part == transcript.PartPrompts
	m.prompt.waiting.add(p)
}

// call completes the step in hand and yields it. compacted is the time of the last compaction that
// lies before it in the thread.
func (m *Measurer) call(t *Thread, index int32, compacted transcript.Time) {
	p, step := &m.prompt, &m.step
	call, own := step.Logged, step.Own
	if !SendsConversation(t.Thread, call) {
		m.emit()
		return
	}
	if step.Model != m.model {
		m.model, p.waiting.bytesPerToken = step.Model, bytesPerToken(step.Model)
	}
	if !own && call.Purpose == transcript.PurposeWork && call.Time < compacted {
		// A fork copies the replies that survived a compaction after it. Their prompts are gone.
		p.reply(call, index, m.sharesOf(t, index))
		return
	}

	transient := p.transientReach()
	p.send(step.Size, call.Purpose == transcript.PurposeCompaction)
	var undo *snapshot
	if own {
		undo = p.leaveOutFixed(step.Size, call.Usage.CacheRead)
	}
	p.describe(step)
	step.Prompted, step.Compaction, m.compaction = m.prompted, m.compaction, nil
	if call.Purpose == transcript.PurposeCompaction && len(m.ahead) > 0 {
		step.PaysFor = &m.ahead[0]
	}
	// A prompt that set off a compaction is still unanswered afterwards.
	m.prompted = m.prompted && call.Purpose != transcript.PurposeWork
	m.emit()
	if undo != nil {
		p.restore(undo)
	}
	if transient > 0 {
		p.retain(max(0, len(p.sent)-transient), func(x *Piece) bool { return !x.is(pieceTransient) })
	}
	if call.Purpose == transcript.PurposeWork {
		p.reply(call, index, m.sharesOf(t, index))
	}
}

func (m *Measurer) emit() {
	if m.yield != nil && !m.yield(&m.step) {
		m.yield = nil
	}
}
