package parquet

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// A Folder holds one source's files, one for each table and day. The day is empty for undated calls.
type Folder interface {
	// Days lists the days that have a file in a table, and Path says where such a file is.
	Days(table string) ([]string, error)
	Path(table, day string) string
	// Get returns the content of a file, or nil if there is none.
	Get(table, day string) ([]byte, error)
	// Put replaces a file. data is valid only during the call.
	Put(table, day string, data []byte) error
	Remove(table, day string)
}

// A call is a row that waits for its day's file. Calls arrive by session and are written by day,
// so all of them are held in memory. The strings that they repeat are held once.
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
	launchedBy                ledger.Launcher
}

type line struct {
	name   unique.Handle[[2]string]
	cost   transcript.Money
	tokens int64
}

// Write adds the calls of a view, which filter picked, to a folder. source names the writer in
// every row, and stamp fills in what the calls' own stamps leave out.
func Write(v *analyze.View, filter analyze.Filter, source string, stamp transcript.Stamp, folder Folder) error {
	byDay, news := map[string][]*call{}, newUpdate(filter)
	err := v.Itemise(append(dimensionNames(), "day"), func(item *analyze.Item) error {
		day, c := item.Values[len(item.Values)-1], hold(item, stamp)
		byDay[day] = append(byDay[day], c)
		news.add(c)
		return nil
	})
	if err != nil || len(byDay) == 0 {
		return err
	}
	w := newWriter(folder, source, stamp.Tags)
	stored, err := folder.Days(w.calls.name)
	if err != nil {
		return err
	}
	days := slices.AppendSeq(slices.DeleteFunc(stored, func(day string) bool { return !news.mayTouch(day) }), maps.Keys(byDay))
	slices.Sort(days)
	for _, day := range slices.Compact(days) {
		if err := w.writeDay(day, byDay[day], news); err != nil {
			return err
		}
		delete(byDay, day)
	}
	return nil
}

// A writer writes the three tables, one day after another.
type writer struct {
	source   string
	tags     []transcript.Tag
	calls    *table[callRow]
	activity *table[activityRow]
	context  *table[contextRow]
}

func newWriter(folder Folder, source string, tags []transcript.Tag) *writer {
	return &writer{
		source: source, tags: tags,
		calls: newTable[callRow](folder, "calls"), activity: newTable[activityRow](folder, "activity"), context: newTable[contextRow](folder, "context"),
	}
}

// writeDay writes a day's new calls after the stored ones that they do not replace. A day in which
// nothing changes is left alone.
func (w *writer) writeDay(day string, calls []*call, news *update) error {
	stored, err := w.calls.read(day)
	if err != nil {
		return err
	}
	kept := slices.DeleteFunc(stored, news.replaces)
	if len(calls) == 0 && len(kept) == len(stored) {
		return nil
	}
	if err := w.keep(day, kept); err != nil {
		return err
	}
	slices.SortFunc(calls, func(a, b *call) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.key, b.key)) })
	for _, c := range calls {
		w.add(c)
	}
	if len(calls)+len(kept) == 0 {
		w.calls.remove(day)
		w.activity.remove(day)
		w.context.remove(day)
		return nil
	}
	// The calls go last: if a run is cut short, every call that is stored still has its splits.
	return cmp.Or(w.activity.finish(day), w.context.finish(day), w.calls.finish(day))
}

// keep carries stored calls and their splits over into the day's new files.
func (w *writer) keep(day string, calls []callRow) error {
	if len(calls) == 0 {
		return nil
	}
	keys := make(map[string]bool, len(calls))
	for i := range calls {
		keys[calls[i].Key] = true
		w.calls.add(calls[i])
	}
	return cmp.Or(
		w.activity.keep(day, func(r *activityRow) bool { return keys[r.Key] }),
		w.context.keep(day, func(r *contextRow) bool { return keys[r.Key] }),
	)
}

func (w *writer) add(c *call) {
	w.calls.add(c.row(w.source, w.tags))
	for _, l := range c.lines[:c.activity] {
		w.activity.add(activityRow{c.key, w.source, l.name.Value()[0], l.name.Value()[1], l.tokens, c.money(l.cost)})
	}
	for _, l := range c.lines[c.activity:] {
		w.context.add(contextRow{c.key, w.source, l.name.Value()[0], l.tokens, c.money(l.cost)})
	}
}

// validText makes text UTF-8, as Parquet requires. A damaged transcript may hold other bytes.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func hold(item *analyze.Item, stamp transcript.Stamp) *call {
	for i, value := range item.Values {
		item.Values[i] = validText(value)
	}
	a := about{dimensionsOf(item.Values), validText(item.Subagent), item.Grain, item.Bucket, ledger.Launcher{}}
	if by := item.LaunchedBy; by != nil {
		a.launchedBy = ledger.Launcher{Session: validText(by.Session), Turn: by.Turn}
	}
	a.Model, a.Skill, a.Subagent = mask.WithoutFolders(a.Model), mask.WithoutFolders(a.Skill), mask.WithoutFolders(a.Subagent)
	a.User, a.Machine = cmp.Or(a.User, stamp.User), cmp.Or(a.Machine, stamp.Machine)
	c := &call{
		key: validText(item.ID), time: item.Time, turn: int32(item.Turn), about: unique.Make(a), tags: item.Tags, spend: item.Spend,
		lines: make([]line, 0, len(item.Activity)+len(item.Context)), activity: len(item.Activity),
	}
	for _, split := range [...][]analyze.Line{item.Activity, item.Context} {
		for _, l := range split {
			c.lines = append(c.lines, line{unique.Make([2]string{l.Category, validText(mask.WithoutFolders(l.Label))}), l.Cost, l.Tokens})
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
	if by := a.launchedBy; by.Session != "" {
		row.LaunchedBySession, row.LaunchedByTurn = by.Session, new(int32(by.Turn))
	}
	for _, tag := range slices.Concat(tags, c.tags) {
		row.Tags[validText(tag.Name)] = validText(tag.Value)
	}
	return row
}
