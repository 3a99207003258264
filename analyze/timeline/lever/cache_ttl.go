package lever

import (
	"errors"
	"slices"

	"github.com/convo/convo/analyze/timeline"
)

const flagCacheTTL = "cache-ttl"

// CacheTTL keeps every prompt in the cache for one lifetime.
type CacheTTL struct{ Lifetime timeline.Lifetime }

func parseCacheTTL(text string) (Change, error) {
	for _, lifetime := range [...]timeline.Lifetime{timeline.FiveMinutes, timeline.OneHour} {
		if change := (CacheTTL{lifetime}); change.value() == text {
			return change, nil
		}
	}
	return nil, errors.New("want 5m or 1h, the lifetimes that providers offer")
}

// Flag implements [Change].
func (CacheTTL) Flag() string    { return flagCacheTTL }
func (CacheTTL) subject() string { return "" }

// String returns the lifetime as it is typed.
func (t CacheTTL) String() string { return t.value() }

// Long reports whether the lifetime is the longer of the two.
func (t CacheTTL) Long() bool { return t.Lifetime == timeline.OneHour }

func (t CacheTTL) value() string {
	if t.Long() {
		return "1h"
	}
	return "5m"
}

func (t CacheTTL) policy(c *Conversation) timeline.Policy {
	if !slices.ContainsFunc(c.recording.Steps(), func(s timeline.Step) bool { return s.Usage.Prompt() > s.Usage.Input }) {
		return nil
	}
	return timeline.CacheLifetime(t.Lifetime)
}
