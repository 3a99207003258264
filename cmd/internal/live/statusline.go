package live

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	longestModel   = 40
	longestProblem = 160
)

// clientInput is what a client tells its status line. Any of it may be missing.
type clientInput struct {
	Caller
	Model Lenient[struct {
		ID   string `json:"id"`
		Name string `json:"display_name"`
	}] `json:"model"`
	Cost Lenient[struct {
		Total transcript.Money `json:"total_cost_usd"`
	}] `json:"cost"`
	Version Lenient[string] `json:"version"`
	Context Lenient[struct {
		Input   uint32 `json:"total_input_tokens"`
		Output  uint32 `json:"total_output_tokens"`
		Size    uint32 `json:"context_window_size"`
		Current struct {
			Input      uint32 `json:"input_tokens"`
			CacheWrite uint32 `json:"cache_creation_input_tokens"`
			CacheRead  uint32 `json:"cache_read_input_tokens"`
			Output     uint32 `json:"output_tokens"`
		} `json:"current_usage"`
	}] `json:"context_window"`
	Limits Lenient[clientLimits] `json:"rate_limits"`
	Cache  Lenient[struct {
		Warm *bool `json:"warm"`
		// Expires is in seconds since 1970.
		Expires uint32 `json:"expires_at"`
	}] `json:"prompt_cache"`
}

// contextTokens returns the size of the context as the client gives it, or 0.
func (in *clientInput) contextTokens() int64 {
	context := &in.Context.Value
	last := &context.Current
	if tokens := int64(last.Input) + int64(last.CacheWrite) + int64(last.CacheRead) + int64(last.Output); tokens > 0 {
		return tokens
	}
	// Before Claude Code 2.1.132 the totals add up the whole session.
	var major, minor, patch int
	if _, err := fmt.Sscanf(in.Version.Value, "%d.%d.%d", &major, &minor, &patch); err == nil && slices.Compare([]int{major, minor, patch}, []int{2, 1, 132}) < 0 {
		return 0
	}
	return int64(context.Input) + int64(context.Output)
}

// A statusLine is one session at a glance.
type statusLine struct {
	Input clientInput
	Now   transcript.Time
	Zone  *time.Location
	// Windows has the latest of each usage limit that the history knows.
	Windows []limits.Window
	// Session and Today are nil where they are unknown.
	Session *current.Standing
	Today   *analyze.Spend
	// Currency is the dollar until the settings have been read.
	Currency report.Currency
	// Problem says what kept the figures from being worked out.
	Problem error
}

// String returns one line, without its end. A figure that is unknown is a dash.
func (s *statusLine) String() string {
	var turn, session, today report.Cell
	standing := cmp.Or(s.Session, &current.Standing{})
	if s.Session != nil {
		turn, session = costSoFar(&standing.Turn), costSoFar(&standing.Spend)
	} else if stated := s.Input.Cost.Value.Total; stated > 0 {
		session = report.Money(stated).Marked(true, false)
	}
	if s.Today != nil {
		today = costSoFar(s.Today)
	}
	model, context := &s.Input.Model.Value, &s.Input.Context.Value
	parts := []string{
		view.CutTo(cmp.Or(strings.TrimSpace(model.Name), model.ID, standing.Model, "convo"), longestModel),
		"turn " + s.Currency.Words(turn), "session " + s.Currency.Words(session), "today " + s.Currency.Words(today),
		"context " + contextCell(
			cmp.Or(s.Input.contextTokens(), orZero(standing.ContextTokens)),
			cmp.Or(int64(context.Size), orZero(standing.ContextWindow)),
		).String(),
		"cache " + s.cache(standing).String(),
	}
	parts = append(parts, s.limitParts()...)
	if rate := s.Currency.Rate(); rate != "" {
		parts = append(parts, rate)
	}
	if s.Problem != nil {
		parts = append(parts, "convo: "+view.CutTo(s.Problem.Error(), longestProblem))
	}
	return report.Text(strings.Join(parts, " · ")).String()
}

// cache goes by the later of two expiries, since either the client or its transcript may lag.
func (s *statusLine) cache(standing *current.Standing) report.Cell {
	said := &s.Input.Cache.Value
	expires := max(transcript.Time(said.Expires)*1000, standing.CacheExpires)
	switch left := time.Duration(min(expires-s.Now, 1<<40)) * time.Millisecond; {
	case said.Warm != nil && !*said.Warm:
		return report.Text("cold")
	case left > 0:
		return report.Text(fmt.Sprintf("warm %dm", int64(math.Ceil(left.Minutes()))))
	case said.Warm != nil && said.Expires == 0:
		return report.Text("warm")
	default:
		return report.Text("cold").If(expires != 0)
	}
}
