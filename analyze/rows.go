package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// All asks a list for every row, in place of a number of top rows.
const All = 0

// Rows are the first rows of a list.
type Rows[R any] struct {
	// Top holds pointers, so that a list of a million calls is never in memory twice.
	Top []*R
	// Count is the length of the whole list.
	Count int
}

// RowsOf returns a whole list as rows.
func RowsOf[R any](list []R) Rows[R] {
	rows := Rows[R]{Top: make([]*R, len(list)), Count: len(list)}
	for i := range list {
		rows.Top[i] = &list[i]
	}
	return rows
}

// List returns copies of the top rows.
func (rows Rows[R]) List() []R {
	list := make([]R, len(rows.Top))
	for i, row := range rows.Top {
		list[i] = *row
	}
	return list
}

// A rank is a row's place in a list. Its fields are compared in turn, and the smaller comes first.
type rank struct {
	figures [4]int64
	// start, id and agent are those of the row's conversation.
	start     transcript.Time
	id, agent string
	// number is that of the row's turn, where that matters. family and index make the order total.
	number, family, index int64
}

// rankOf ranks a row of a conversation by some figures. index tells it from others of its family.
func (p *Picked) rankOf(c *ledger.Conversation, index int, figures [4]int64) rank {
	return rank{figures: figures, start: c.Start, id: c.ID, agent: c.Agent, family: p.Family.Order, index: int64(index)}
}

// mostExpensive returns the figures that put the highest cost first, and then the most tokens.
func mostExpensive(s *Spend) [4]int64 { return [4]int64{-int64(s.Cost), -s.TotalTokens} }

// orderOf makes a key into a figure, for ties. Flipping the top bit keeps the order of unsigned numbers.
func orderOf(key transcript.Key) int64 { return int64(key.Hi ^ 1<<63) }

func (a *rank) compare(b *rank) int {
	for i := range a.figures {
		if a.figures[i] != b.figures[i] {
			return cmp.Compare(a.figures[i], b.figures[i])
		}
	}
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.id, b.id), cmp.Compare(a.agent, b.agent),
		cmp.Compare(a.number, b.number), cmp.Compare(a.family, b.family), cmp.Compare(a.index, b.index))
}

// A ranking keeps the top rows of those that it is offered. Building a row can mean fetching its text
// from the history, so it waits until all the rows of a family have been offered.
type ranking[R any] struct {
	// top is how many rows are wanted, or All.
	top   int
	count int
	rows  []*ranked[R]
	// unbuilt are the rows of the family in hand.
	unbuilt []*ranked[R]
	// last, once set, is a rank that top rows are known to reach.
	last *rank
}

type ranked[R any] struct {
	rank
	row *R
	// build is nil once the row has been built or dropped.
	build func() R
}

// admits counts a row, and reports whether it may be among the top ones. If so, put must follow.
func (l *ranking[R]) admits(r *rank) bool {
	l.count++
	return l.last == nil || r.compare(l.last) < 0
}

func (l *ranking[R]) put(r *rank, build func() R) {
	if l.top == All {
		l.rows = append(l.rows, &ranked[R]{rank: *r, row: new(build())})
		return
	}
	next := &ranked[R]{rank: *r, build: build}
	l.rows, l.unbuilt = append(l.rows, next), append(l.unbuilt, next)
	// Cutting now and then is cheaper than keeping the rows in order.
	if len(l.rows)-l.top > l.top/4 {
		l.cut()
	}
}

// endFamily builds the family's rows that are still in the running, so that the family can be let go.
func (l *ranking[R]) endFamily() {
	for _, r := range l.unbuilt {
		r.row, r.build = new(r.build()), nil
	}
	l.unbuilt = nil
}

func (l *ranking[R]) cut() {
	slices.SortFunc(l.rows, func(a, b *ranked[R]) int { return a.compare(&b.rank) })
	if l.top == All || len(l.rows) < l.top {
		return
	}
	for _, dropped := range l.rows[l.top:] {
		dropped.build = nil
	}
	l.rows, l.last = slices.Delete(l.rows, l.top, len(l.rows)), new(l.rows[l.top-1].rank)
	l.unbuilt = slices.DeleteFunc(l.unbuilt, func(r *ranked[R]) bool { return r.build == nil })
}

func (l *ranking[R]) merge(other *ranking[R]) {
	l.count, l.rows = l.count+other.count, append(l.rows, other.rows...)
}

func (l *ranking[R]) result() Rows[R] {
	l.cut()
	rows := Rows[R]{Top: make([]*R, len(l.rows)), Count: l.count}
	for i, r := range l.rows {
		rows.Top[i] = r.row
	}
	l.rows = nil
	return rows
}

// A list is the fold of a report that is only a ranking.
type list[R any] struct {
	ranking[R]
	offer func(*Picked, *ranking[R])
}

func (l *list[R]) Add(p *Picked) {
	l.offer(p, &l.ranking)
	l.endFamily()
}

func (l *list[R]) Merge(other *list[R]) { l.merge(&other.ranking) }

// newList returns a function that begins a list. offer offers the rows of one family.
func newList[R any](top int, offer func(*Picked, *ranking[R])) func() *list[R] {
	return func() *list[R] { return &list[R]{ranking[R]{top: top}, offer} }
}

// joinList adds a list to a pass.
func joinList[R any](pass *Pass, v *View, top int, offer func(*Picked, *ranking[R])) func() Rows[R] {
	fold := Join(pass, v, newList(top, offer))
	return func() Rows[R] { return fold().result() }
}
