package parquet

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"unique"

	"github.com/parquet-go/parquet-go"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// A call is a row that waits for its day's file. Calls come by session and leave by day, so all
// are held; what they repeat is held once.
type call struct {
	key   string
	time  transcript.Time
	turn  int32
	about unique.Handle[about]
	tags  []transcript.Tag
	spend analyze.Spend
	// lines are those of the activity, and then of the context.
	lines    []line
	activity int
}

type about struct {
	dimensions
	subagentID, grain, bucket string
}

type line struct {
	name   unique.Handle[[2]string]
	cost   transcript.Money
	tokens int64
}

// Write passes save the content of one file for each table and day. The day is empty for undated
// calls. source names the writer in every row, and stamp fills in what the calls' own leave out.
func Write(v *analyze.View, source string, stamp transcript.Stamp, save func(table, day string, data []byte) error) error {
	days := map[string][]*call{}
	err := v.Itemise(append(dimensionNames(), "day"), func(item *analyze.Item) error {
		day := item.Values[len(item.Values)-1]
		days[day] = append(days[day], hold(item, stamp))
		return nil
	})
	calls, activity, context := newTable[callRow]("calls"), newTable[activityRow]("activity"), newTable[contextRow]("context")
	for _, day := range slices.Sorted(maps.Keys(days)) {
		slices.SortFunc(days[day], func(a, b *call) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.key, b.key)) })
		for _, c := range days[day] {
			calls.add(c.row(source, stamp.Tags))
			for _, l := range c.lines[:c.activity] {
				activity.add(activityRow{c.key, source, l.name.Value()[0], l.name.Value()[1], l.tokens, c.money(l.cost)})
			}
			for _, l := range c.lines[c.activity:] {
				context.add(contextRow{c.key, source, l.name.Value()[0], l.tokens, c.money(l.cost)})
			}
		}
		delete(days, day)
		if err = cmp.Or(err, calls.finish(day, save), activity.finish(day, save), context.finish(day, save)); err != nil {
			break
		}
	}
	return err
}

func hold(item *analyze.Item, stamp transcript.Stamp) *call {
	a := about{dimensionsOf(item.Values), item.Subagent, item.Grain, item.Bucket}
	a.Model, a.Skill, a.Subagent = mask.WithoutFolders(a.Model), mask.WithoutFolders(a.Skill), mask.WithoutFolders(a.Subagent)
	a.User, a.Machine = cmp.Or(a.User, stamp.User), cmp.Or(a.Machine, stamp.Machine)
	c := &call{
		key: item.ID, time: item.Time, turn: int32(item.Turn), about: unique.Make(a), tags: item.Tags, spend: item.Spend,
		lines: make([]line, 0, len(item.Activity)+len(item.Context)), activity: len(item.Activity),
	}
	for _, split := range [...][]analyze.Line{item.Activity, item.Context} {
		for _, l := range split {
			c.lines = append(c.lines, line{unique.Make([2]string{l.Category, mask.WithoutFolders(l.Label)}), l.Cost, l.Tokens})
		}
	}
	return c
}

// money is null for a call without a price.
func (c *call) money(amount transcript.Money) *int64 {
	if !c.spend.Priced {
		return nil
	}
	return new(int64(amount))
}

func (c *call) row(source string, tags []transcript.Tag) callRow {
	a, u := c.about.Value(), &c.spend.Tokens
	row := callRow{
		Key: c.key, Source: source, Time: int64(c.time), Tags: map[string]string{}, dimensions: a.dimensions,
		SubagentID: a.subagentID, Turn: c.turn, Grain: a.grain, Bucket: a.bucket,
		Input: u.Input, CacheRead: u.CacheRead, CacheWrite5m: u.CacheWrite5m, CacheWrite1h: u.CacheWrite1h, Output: u.Output,
		Reasoning: u.Reasoning, Total: c.spend.TotalTokens,
		Cost: c.money(c.spend.Cost), Estimated: c.spend.Estimated, LowerBound: c.spend.LowerBound,
	}
	for _, tag := range slices.Concat(tags, c.tags) {
		row.Tags[tag.Name] = tag.Value
	}
	return row
}

// A table writes one file after another, reusing its buffers.
type table[R any] struct {
	name    string
	file    bytes.Buffer
	writer  *parquet.GenericWriter[R]
	pending []R
	err     error
}

func newTable[R any](name string) *table[R] {
	const rowsABatch = 1024
	t := &table[R]{name: name, pending: make([]R, 0, rowsABatch)}
	t.writer = parquet.NewGenericWriter[R](&t.file, parquet.Compression(&parquet.Snappy))
	return t
}

func (t *table[R]) add(row R) {
	if t.pending = append(t.pending, row); len(t.pending) == cap(t.pending) {
		t.flush()
	}
}

func (t *table[R]) flush() {
	_, err := t.writer.Write(t.pending)
	t.pending, t.err = t.pending[:0], cmp.Or(t.err, err)
}

func (t *table[R]) finish(day string, save func(table, day string, data []byte) error) error {
	t.flush()
	err := cmp.Or(t.err, t.writer.Close())
	if err == nil {
		err = save(t.name, day, t.file.Bytes())
	}
	t.file.Reset()
	t.writer.Reset(&t.file)
	return err
}
