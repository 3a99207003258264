// Package feed follows a ledger as its sources grow, and says which rows each update added or changed.
//
// An update rebuilds only the families that it touches. The feed compares their rows with the
// digests that it has kept, and "tells" those that differ: it returns them as [News].
package feed

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Feed keeps a ledger up to date and says what each update changed. It remembers a digest of
// every row, so it builds only those that differ.
type Feed struct {
	ledger *ledger.Live
	filter analyze.Filter
	seed   maphash.Seed
	// round counts the updates. In round 0 the feed only learns what is there.
	round uint32

	calls, turns, subagents, compactions, misses memory
	// toldTurns has, for each turn that was told, the last round in which its session still had a
	// turn of that number. A turn that falls behind has moved, and is withdrawn.
	toldTurns map[place]uint32
	// warned has the count that each warning had when it was last told. Its keys leave out the line
	// and the count, so that one more bad line in a file is the same warning.
	warned map[analyze.Warning]int
	// lastNews is when each session last had news, whatever the times in its records.
	lastNews map[transcript.Conversation]transcript.Time
	spent    transcript.Money
}

// News is the rows that an update added or changed. Each replaces any earlier row with the same id.
type News struct {
	// Calls and Turns are in order of time. One that is no longer in the bill, such as a total that
	// calls have since explained, comes once more with no usage.
	Calls     []analyze.Call
	Turns     []analyze.Turn
	Subagents []analyze.Subagent
	// Compactions have no id in other reports, so they are given one here.
	Compactions []NamedCompaction
	Misses      []analyze.Miss
	Warnings    []analyze.Warning
}

// A NamedCompaction is a compaction with an ID that is the same in every copy of it.
type NamedCompaction struct {
	ID string
	analyze.Compaction
}

// Follow returns a feed of what changes from now on among the calls that a filter picks, and the
// warnings that stand already. Its errors are all mistakes in the filter.
func Follow(transcripts []*transcript.Transcript, options ledger.Options, filter analyze.Filter) (*Feed, []analyze.Warning, error) {
	filter.Where = slices.Clone(filter.Where)
	feed := &Feed{
		ledger: ledger.NewLive(transcripts, options), filter: filter, seed: maphash.MakeSeed(),
		calls: newMemory(), turns: newMemory(), subagents: newMemory(), compactions: newMemory(), misses: newMemory(),
		toldTurns: map[place]uint32{}, warned: map[analyze.Warning]int{}, lastNews: map[transcript.Conversation]transcript.Time{},
	}
	v, err := feed.View()
	if err != nil {
		return nil, nil, err
	}
	return feed, feed.compare(v).Warnings, nil
}

// Spent returns by how much the cost of the picked calls has grown since the feed began.
func (feed *Feed) Spent() transcript.Money { return feed.spent }

// Ledger returns the whole ledger as it stands, which is good until the next update.
func (feed *Feed) Ledger() *ledger.Ledger { return feed.ledger.Ledger() }

// IDs is [ledger.Ledger.IDs] for the ledger as it stands.
func (feed *Feed) IDs() []string { return feed.ledger.Ledger().IDs() }

// View picks from the whole ledger as it stands, and is good until the next update. A session's
// prefix, or "last", goes on meaning the first session that it fitted.
func (feed *Feed) View() (*analyze.View, error) {
	l := feed.ledger.Ledger()
	for i := range feed.filter.Where {
		if c := &feed.filter.Where[i]; c.Dimension == "session" {
			match, err := l.Find(c.Value)
			if err != nil {
				return nil, err
			}
			if match.Conversation != nil {
				c.Value = match.ID
			}
		}
	}
	return analyze.Select(l, feed.filter)
}

// Status is [current.StatusAt]. A session that an update changed counts as heard from at that time.
func (feed *Feed) Status(now transcript.Time) (current.Status, error) {
	v, err := feed.View()
	if err != nil {
		return current.Status{}, err
	}
	return current.StatusAt(v, now, feed.lastNews), nil
}

// Update is [ledger.Live.Update] at the time now. It fails only where the filter names a session by a
// prefix that fitted none before and fits several now.
func (feed *Feed) Update(changed []*transcript.Transcript, now transcript.Time) (News, error) {
	change := feed.ledger.Update(changed)
	whole, err := feed.View()
	if err != nil {
		return News{}, err
	}
	feed.round++
	news := feed.compare(whole.On(change.Ledger))
	for _, f := range change.Replaced {
		news.Calls = append(news.Calls, feed.withdrawnCalls(f)...)
		news.Turns = append(news.Turns, feed.withdrawnTurns(f)...)
	}
	slices.SortStableFunc(news.Calls, func(a, b analyze.Call) int { return cmp.Compare(a.Time, b.Time) })
	for i := range news.Turns {
		feed.lastNews[transcript.Conversation{Agent: news.Turns[i].Agent, ID: news.Turns[i].Session}] = now
	}
	return news, nil
}
