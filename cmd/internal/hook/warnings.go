package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// warnings returns what the person should know before a prompt is sent. Each warning is a method that
// returns its words, or "" if it has nothing to say. One that is not to be repeated asks [situation.once].
func (s *situation) warnings() []string {
	var notices []string
	for _, warning := range []func() string{s.coldCache, s.limitPace} {
		if notice := warning(); notice != "" {
			notices = append(notices, notice)
		}
	}
	return notices
}

// once records a mark, and reports whether it is new. One that cannot be recorded is always new.
func (s *situation) once(m mark) bool {
	added, err := s.marks.add(m)
	return added || err != nil
}

// coldCache warns of a conversation that has left the cache, and is expensive to send again.
func (s *situation) coldCache() string {
	if s.Session == nil {
		return ""
	}
	resend := current.ResendOf(s.Ledger, s.Session, s.time(), s.Model.Value)
	if resend == nil || resend.Cost <= s.guard.WarnAbove {
		return ""
	}
	return fmt.Sprintf("The prompt cache has expired after a pause of %s. Sending this conversation's %s tokens again costs %s.%s %s",
		report.Millis(resend.Idle.Milliseconds()), report.Quantity(resend.Tokens), s.describeCost(resend), s.inPoints(resend.Cost), s.alternatives(resend))
}

func (s *situation) describeCost(resend *current.Resend) string {
	return s.inCurrency(report.Phrase("about %s, against %s from the cache", report.Money(resend.Cost), report.Money(resend.WarmCost)))
}

// alternatives says how to avoid a resend. Compacting is not among them, as it sends everything too.
func (s *situation) alternatives(resend *current.Resend) string {
	settings := &s.client.Settings
	sentences := []string{
		"A new task is cheaper in a new conversation.", settings.NewTask.Text,
		"If a task must wait, compact it before the pause.",
	}
	if settings.CacheLifetime != nil && resend.Idle <= time.Hour {
		sentences = append(sentences, "`convo advise` says whether a one-hour cache would pay.")
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func describeFailure(err error) string {
	const longest = 400
	cause := view.CutTo(err.Error(), longest)
	if errors.Is(err, context.DeadlineExceeded) {
		cause = "it took too long; run convo doctor"
	}
	return "The hook checked nothing: " + cause
}
