package live

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/feed"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// An eventLog writes each event as a line for people to read. It leaves warnings to stderr.
type eventLog struct {
	out      io.Writer
	currency report.Currency
	now      func() time.Time
	allIDs   func() []string
	pending  strings.Builder
	// short keeps the prefix by which each id was first shown.
	short map[string]string
	// said has a digest of the last line for each event's id. A change that it would not show is left out.
	said map[string]transcript.Key
	// endings has what the log last said of the end of each turn and subagent.
	endings map[string]ending
}

type ending struct{ outcome, cost string }

// newEventLog returns a log whose lines bear the time now. It shortens ids so as to tell allIDs apart.
func newEventLog(out io.Writer, currency report.Currency, now func() time.Time, allIDs func() []string) *eventLog {
	return &eventLog{
		out: out, currency: currency, now: now, allIDs: allIDs,
		short: map[string]string{}, said: map[string]transcript.Key{}, endings: map[string]ending{},
	}
}

// Ready writes the totals at the start.
func (l *eventLog) Ready(t *analyze.Totals) error {
	text := fmt.Sprintf("%s so far, in %s of %s", l.cost(&t.Spend), view.Counted(t.Calls, "call"), view.Counted(t.Sessions, "session"))
	if t.Discount > 0 {
		text += ", " + view.AtPrices(t.Discount)
	}
	l.line("ready", "ready", text, l.currency.Note())
	return l.flush()
}

// Budget writes the last line.
func (l *eventLog) Budget(over *overBudgetError) error {
	l.line("budget", "budget", over.Error())
	return l.flush()
}

// News writes a line for each row. A turn or subagent has one when it begins and one when it ends.
func (l *eventLog) News(news *feed.News) error {
	turns := func(open bool) {
		for i := range news.Turns {
			if t := &news.Turns[i]; t.Outcome != "" && open == (t.Outcome == transcript.OutcomeOpen.String()) {
				l.progress("turn", turnID(t), l.place(t.Session, t.Number), t.Outcome, open, &t.Spend, t.Prompt)
			}
		}
	}
	turns(true)
	for i := range news.Calls {
		c := &news.Calls[i]
		tokens := report.Quantity(c.TotalTokens).String() + " tokens"
		l.line("call", c.ID, l.place(c.Session, c.Turn), l.currency.Words(view.Cost(&c.Spend)), tokens, c.Model, strings.TrimSpace(c.Bucket+" "+c.Label))
	}
	for i := range news.Misses {
		m := &news.Misses[i]
		extra := l.currency.Words(report.Money(m.Extra).If(m.Priced)) + " extra"
		l.line("cache_miss", missID(m), l.place(m.Session, m.Turn), extra, report.Quantity(m.RewrittenTokens).String()+" tokens rewritten", m.Cause)
	}
	for i := range news.Compactions {
		c := &news.Compactions[i]
		l.line("compaction", compactionID(c), l.place(c.Session, c.Turn), c.Trigger)
	}
	for i := range news.Subagents {
		s := &news.Subagents[i]
		running := s.State == transcript.StateRunning.String()
		l.progress("subagent", s.ID, l.place(s.Session, s.Turn), s.State, running, &s.Spend, cmp.Or(s.Type, s.ID), s.Description)
	}
	turns(false)
	return l.flush()
}

// progress tells of a turn or subagent once when it begins, and once when it ends. Calls can still
// arrive after that, such as those of a subagent in the background. A short line then gives the new cost.
func (l *eventLog) progress(event, id, place, outcome string, open bool, spend *analyze.Spend, about ...string) {
	before, ended := l.endings[id]
	now := ending{outcome, l.currency.Words(report.Money(spend.Cost))}
	switch {
	case open && !ended:
		l.line(event, id, append([]string{place, outcome}, about...)...)
	case open, now == before:
	case outcome == before.outcome:
		l.endings[id] = now
		l.line("cost", id, place, "the "+event+" has come to "+l.cost(spend))
	default:
		l.endings[id] = now
		l.line(event, id, append([]string{place, outcome, l.cost(spend)}, about...)...)
	}
}

func (l *eventLog) cost(spend *analyze.Spend) string { return l.currency.Words(costSoFar(spend)) }

func (l *eventLog) place(session string, turn int) string {
	if _, known := l.short[session]; !known {
		l.short[session] = view.NewIDs(l.allIDs).Short(session)
	}
	return fmt.Sprintf("%s #%d", l.short[session], turn)
}

func (l *eventLog) line(event, id string, words ...string) {
	text := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "  ")
	digest, before := transcript.KeyOf([]byte(text)), l.said[id]
	if digest == before {
		return
	}
	if l.said[id] = digest; event == "call" && !before.IsZero() {
		text += "  (revised)"
	}
	fmt.Fprintf(&l.pending, "%s %-10s %s\n", l.now().Format(time.TimeOnly), event, report.Text(text))
}

func (l *eventLog) flush() error {
	if l.pending.Len() == 0 {
		return nil
	}
	defer l.pending.Reset()
	_, err := io.WriteString(l.out, l.pending.String())
	return err
}
