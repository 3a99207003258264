package analyze

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Feed keeps a ledger up to date and says what each update changed. It remembers a digest of
// every row, so it builds only those that differ.
type Feed struct {
	ledger *Ledger
	filter Filter
	seed   maphash.Seed
	// round counts the updates. In round 0 the feed only learns what is there.
	round uint32

	calls, turns, subagents, compactions, misses memory
	// toldTurns has the last round in which each turn that was told still stood in its place.
	toldTurns map[place]uint32
	// warned has the count at which each warning, less its line and count, was last told.
	warned map[Warning]int
	// stirred is when each session last had news, whatever the times in its records.
	stirred map[transcript.Conversation]transcript.Time
	spent   transcript.Money
}

// News is the rows that an update added or changed. Each replaces any earlier one of its name.
type News struct {
	// Calls and Turns are in order of time. One that is no longer in the bill, such as a total that
	// calls have since explained, comes once more with no usage.
	Calls     []Call
	Turns     []Turn
	Subagents []Subagent
	// Compactions are by a name that they keep.
	Compactions []NamedCompaction
	Misses      []Miss
	Warnings    []Warning
}

// A NamedCompaction is a compaction with an ID that is the same in every copy of it.
type NamedCompaction struct {
	ID string
	Compaction
}

// Follow returns a feed of what changes from now on among the calls that a filter picks, and the
// warnings that stand already. The ledger must then be updated only through the feed.
func (l *Ledger) Follow(filter Filter) (*Feed, []Warning, error) {
	filter.Where = slices.Clone(filter.Where)
	feed := &Feed{
		ledger: l, filter: filter, seed: maphash.MakeSeed(),
		toldTurns: map[place]uint32{}, warned: map[Warning]int{}, stirred: map[transcript.Conversation]transcript.Time{},
	}
	v, err := feed.pick(l.families, l.sources)
	if err != nil {
		return nil, nil, err
	}
	return feed, feed.compare(v).Warnings, nil
}

// Spent returns by how much the cost of the picked calls has grown since the feed began.
func (feed *Feed) Spent() transcript.Money { return feed.spent }

// View picks from the whole ledger as it now is.
func (feed *Feed) View() (*View, error) { return feed.pick(feed.ledger.families, feed.ledger.sources) }

// Update is [Ledger.Update] at the time now. It fails only where the filter names a session by a
// prefix that fitted none before and fits several now.
func (feed *Feed) Update(changed []*transcript.Transcript, now transcript.Time) (News, error) {
	l := feed.ledger
	before := slices.Clone(l.families)
	redone := l.Update(changed).families
	sources := make(map[sourceID]*source, len(changed))
	for _, t := range changed {
		id := sourceID{t.Path, t.Part, t.Gone}
		sources[id] = l.sources[id]
	}
	v, err := feed.pick(redone, sources)
	if err != nil {
		return News{}, err
	}
	feed.round++
	news := feed.compare(v)
	for _, f := range before {
		if f.dissolved {
			news.Calls = append(news.Calls, feed.withdrawnCalls(v, f)...)
			news.Turns = append(news.Turns, feed.withdrawnTurns(f)...)
		}
	}
	slices.SortStableFunc(news.Calls, func(a, b Call) int { return cmp.Compare(a.Time, b.Time) })
	for i := range news.Turns {
		feed.stirred[transcript.Conversation{Agent: news.Turns[i].Agent, ID: news.Turns[i].Session}] = now
	}
	return news, nil
}

// pick applies the filter to a part of the ledger. A session's prefix, or "last", is looked up in
// the whole of it, and goes on meaning the first session that it fitted.
func (feed *Feed) pick(families []*family, sources map[sourceID]*source) (*View, error) {
	filter := feed.filter
	filter.Where = nil
	named, present := false, false
	for i := range feed.filter.Where {
		c := &feed.filter.Where[i]
		if c.Dimension == "session" {
			f, found, err := feed.ledger.find(c.Value)
			if err != nil {
				return nil, err
			}
			if named = true; found == nil || !slices.Contains(families, f) {
				continue
			}
			c.Value, present = found.ID, true
		}
		filter.Where = append(filter.Where, *c)
	}
	if named && !present {
		families = nil
	}
	part := &Ledger{options: feed.ledger.options, sources: sources, families: families}
	return part.Select(filter)
}

// A memory holds a mark for each row of one kind.
type memory struct {
	index keyIndex
	marks []mark
	// next follows the mark that was last asked for. Rows mostly come in the order that they did before.
	next int32
}

// A mark is what is remembered of a row.
type mark struct {
	key transcript.Key
	// substance is a digest of the row's figures, and detail of the rest of it. That may change
	// just because a copy has turned up, so it counts only once the row has been told.
	substance, detail uint64
	cost              transcript.Money
	// round is the last in which the row was met.
	round uint32
	told  bool
}

// markOf returns the mark of a key, which is blank if it is new. It is good until the next call.
func (m *memory) markOf(key transcript.Key) *mark {
	at := m.next
	if int(at) == len(m.marks) || m.marks[at].key != key {
		m.index.reserve(1)
		var known bool
		if at, known = m.index.claim(key, len(m.marks), func(i int32) transcript.Key { return m.marks[i].key }); !known {
			m.marks = append(m.marks, mark{key: key})
		}
	}
	m.next = at + 1
	return &m.marks[at]
}

// isNews brings a mark up to date, and reports whether its row must be told.
func isNews[S, D comparable](feed *Feed, m *mark, substance S, detail func() D) bool {
	digest := maphash.Comparable(feed.seed, substance)
	changed := digest != m.substance
	m.substance, m.round = digest, feed.round
	if feed.round == 0 || !changed && !m.told {
		return false
	}
	digest = maphash.Comparable(feed.seed, detail())
	changed = changed || digest != m.detail
	m.detail, m.told = digest, true
	return changed
}
