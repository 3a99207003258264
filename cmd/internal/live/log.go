package live

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A Log writes each event as a line for people to read. It leaves warnings to stderr.
type Log struct {
	out     io.Writer
	now     func() time.Time
	allIDs  func() []string
	pending strings.Builder
	// short keeps the prefix by which each id was first shown.
	short map[string]string
	// said has a digest of the last line for each event's id. A change that it would not show is left out.
	said map[string]transcript.Key
}

// NewLog returns a log whose lines bear the time now. It shortens ids so as to tell allIDs apart.
func NewLog(out io.Writer, now func() time.Time, allIDs func() []string) *Log {
	return &Log{out: out, now: now, allIDs: allIDs, short: map[string]string{}, said: map[string]transcript.Key{}}
}

// Ready writes the totals at the start.
func (l *Log) Ready(t *analyze.Totals) error {
	l.line("ready", "ready", fmt.Sprintf("%s so far, in %s of %s", costSoFar(&t.Spend), view.Counted(t.Calls, "call"), view.Counted(t.Sessions, "session")))
	return l.flush()
}

// Budget writes the last line.
func (l *Log) Budget(spent, limit transcript.Money) error {
	l.line("budget", "budget", Overspent(spent, limit))
	return l.flush()
}

// Overspent says that a budget has been passed, in figures exact enough to show it.
func Overspent(spent, limit transcript.Money) string {
	const words = "%s spent since the start is over the limit of %s"
	for _, round := range [...]func(transcript.Money) report.Cell{report.Money, report.FineMoney} {
		if over, under := round(spent).String(), round(limit).String(); over != under {
			return fmt.Sprintf(words, over, under)
		}
	}
	return fmt.Sprintf(words, "$"+spent.String(), "$"+limit.String())
}

// News writes a line for each row. A turn or subagent has one when it begins and one when it ends.
func (l *Log) News(news *analyze.News) error {
	turns := func(open bool) {
		for i := range news.Turns {
			if t := &news.Turns[i]; open == (t.Outcome == transcript.OutcomeOpen.String()) {
				l.line("turn", turnID(t), l.place(t.Session, t.Number), t.Outcome, costUnless(open, &t.Spend), t.Prompt)
			}
		}
	}
	turns(true)
	for i := range news.Calls {
		c := &news.Calls[i]
		tokens := report.Quantity(c.TotalTokens).String() + " tokens"
		l.line("call", c.ID, l.place(c.Session, c.Turn), view.Cost(&c.Spend).String(), tokens, c.Model, strings.TrimSpace(c.Bucket+" "+c.Label))
	}
	for i := range news.Misses {
		m := &news.Misses[i]
		extra := report.Money(m.Extra).If(m.Priced).String() + " extra"
		l.line("cache_miss", missID(m), l.place(m.Session, m.Turn), extra, report.Quantity(m.RewrittenTokens).String()+" tokens rewritten", m.Cause)
	}
	for i := range news.Compactions {
		c := &news.Compactions[i]
		l.line("compaction", compactionID(c), l.place(c.Session, c.Turn), c.Trigger)
	}
	for i := range news.Subagents {
		s := &news.Subagents[i]
		running := s.State == transcript.StateRunning.String()
		l.line("subagent", s.ID, l.place(s.Session, s.Turn), s.State, costUnless(running, &s.Spend), cmp.Or(s.Type, s.ID), s.Description)
	}
	turns(false)
	return l.flush()
}

func costUnless(growing bool, s *analyze.Spend) string {
	if growing {
		return ""
	}
	return costSoFar(s).String()
}

func (l *Log) place(session string, turn int) string {
	if _, known := l.short[session]; !known {
		l.short[session] = view.NewIDs(l.allIDs).Short(session)
	}
	return fmt.Sprintf("%s #%d", l.short[session], turn)
}

func (l *Log) line(event, id string, words ...string) {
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

func (l *Log) flush() error {
	if l.pending.Len() == 0 {
		return nil
	}
	defer l.pending.Reset()
	_, err := io.WriteString(l.out, l.pending.String())
	return err
}
