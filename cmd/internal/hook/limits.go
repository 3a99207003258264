package hook

import (
	"fmt"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view/quota"
	"github.com/convo/convo/parse/transcript"
)

// ownLimits picks the windows of the session's agent and account that are open now.
func (s *situation) ownLimits() analyze.Filter {
	filter := s.LimitsFilter(s.Ledger, s.Session.Agent)
	filter.Since = s.time()
	return filter
}

// limitPace warns once of each window that will be used up before it resets.
func (s *situation) limitPace() string {
	if s.Session == nil {
		return ""
	}
	var sentences []string
	clock := quota.Clock{Now: s.time(), Zone: s.now.Location()}
	for _, w := range limits.Latest(s.Ledger, s.ownLimits(), s.time()-limits.Recent, s.time()) {
		if w.RunsOut != 0 && s.once(markOf("pace", w.Agent, w.Account, quota.MeterName(&w), fmt.Sprint(w.Resets/transcript.ResetDrift))) {
			sentences = append(sentences, fmt.Sprintf("Your limit for %s is %s used. At this pace it runs out at %s, and it resets at %s.",
				quota.MeterName(&w), quota.Percent(w.Used), clock.Brief(w.RunsOut), clock.Brief(w.Resets)))
		}
	}
	if sentences == nil {
		return ""
	}
	return strings.Join(sentences, " ") + " `convo limits --by session` shows what used it."
}

// inPoints gives a cost in points of the account's open windows, as a sentence that follows another.
// It is empty where the price of a point is unknown.
func (s *situation) inPoints(cost transcript.Money) string {
	// Neither can fail, since the dimensions are known ones.
	v, _ := analyze.Select(s.Ledger, s.ownLimits())
	windows, _ := limits.Windows(v, s.time())
	var parts []string
	for _, w := range windows {
		// A model's own limit may not be this conversation's.
		if w.Active && w.PerPoint > 0 && w.Name == w.Agent {
			parts = append(parts, fmt.Sprintf("%.1f points of your limit for %s (%s used)",
				float64(cost)/float64(w.PerPoint), quota.MeterName(&w), quota.Percent(w.Used)))
		}
	}
	if parts == nil {
		return ""
	}
	return " That is about " + strings.Join(parts, " and ") + "."
}
