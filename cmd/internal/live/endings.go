package live

import (
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/feed"
	"github.com/convo/convo/parse/transcript"
)

// How long the end of a turn is held back after its last change. A reply is several records, each of
// which says that the turn has ended. And Claude Code up to 2.1.42 logged no stop reason or final
// count, so any text looks like the last until a tool call follows it. Such a turn is a lower bound.
const (
	holdEnding       = 400 * time.Millisecond
	holdUnsureEnding = 5 * time.Second
)

// A steadyOutput passes news on, but holds the end of a turn back until it has stopped changing, so
// that the end is told once.
type steadyOutput struct {
	output
	now  func() time.Time
	held []heldTurn
}

type heldTurn struct {
	analyze.Turn
	until time.Time
}

// News holds only the latest turn of a session. An earlier one has certainly ended.
func (s *steadyOutput) News(news *feed.News) error {
	latest := map[string]int{}
	for i := range news.Turns {
		t := &news.Turns[i]
		latest[t.Session] = max(latest[t.Session], t.Number)
		s.held = slices.DeleteFunc(s.held, func(h heldTurn) bool { return h.Session == t.Session && h.Number == t.Number })
	}
	if err := s.release(func(h *heldTurn) bool { return h.Number < latest[h.Session] }); err != nil {
		return err
	}
	passed := *news
	passed.Turns = nil
	for _, t := range news.Turns {
		switch {
		case t.Outcome != transcript.OutcomeCompleted.String() || t.Number < latest[t.Session]:
			passed.Turns = append(passed.Turns, t)
		case t.LowerBound:
			s.held = append(s.held, heldTurn{t, s.now().Add(holdUnsureEnding)})
		default:
			s.held = append(s.held, heldTurn{t, s.now().Add(holdEnding)})
		}
	}
	return s.output.News(&passed)
}

// Budget writes what is held first, since nothing may follow it.
func (s *steadyOutput) Budget(over *overBudgetError) error {
	if err := s.releaseAll(); err != nil {
		return err
	}
	return s.output.Budget(over)
}

func (s *steadyOutput) releaseDue() error {
	return s.release(func(h *heldTurn) bool { return !s.now().Before(h.until) })
}

func (s *steadyOutput) releaseAll() error { return s.release(func(*heldTurn) bool { return true }) }

func (s *steadyOutput) release(due func(*heldTurn) bool) error {
	var news feed.News
	s.held = slices.DeleteFunc(s.held, func(h heldTurn) bool {
		isDue := due(&h)
		if isDue {
			news.Turns = append(news.Turns, h.Turn)
		}
		return isDue
	})
	if len(news.Turns) == 0 {
		return nil
	}
	return s.output.News(&news)
}
