package opencode

import (
	"slices"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// The meaning of opencode's token counts has changed twice, and a message does not name the release
// that wrote it. Since 1.1.65 it has a total that shows which. Without one, its date and the
// release that created its session are the evidence.
const (
	// uncachedInputSince is 2025-11-12, for release 1.0.62. Until then, input held the cached tokens if the provider's did.
	uncachedInputSince transcript.Time = 1_762_905_600_000
	// reasoningInsideUntil is 2026-03-15, when the latest release still kept reasoning inside output.
	// See https://github.com/anomalyco/opencode/issues/17566, and pull request 21047, which changed that.
	reasoningInsideUntil transcript.Time = 1_773_532_800_000
)

// usage returns what a message of the session was billed. It is ambiguous if nothing shows whether
// the logged output included the reasoning.
func (m *message) usage(s *session) (usage transcript.Usage, ambiguous bool) {
	usage = m.Bill.usage()
	if m.Bill.Tokens.Total != 0 {
		return usage, false
	}
	if m.inputHoldsCache(s) {
		usage.Input -= usage.CacheRead
	}
	if !m.hasProvidersOutput(s) {
		return usage, usage.Reasoning > 0
	}
	// Those releases logged the provider's own output count, and only Google's leaves out reasoning.
	if output := m.Bill.Tokens.Output; output >= usage.Reasoning && m.Provider != "google" && m.Provider != "google-vertex" {
		usage.Output = output
	}
	return usage, false
}

func (m *message) before(date transcript.Time) bool { return m.Created != 0 && m.Created < date }

// hasProvidersOutput reports whether the release that wrote the message logged output as the provider gave it.
func (m *message) hasProvidersOutput(s *session) bool {
	return m.before(reasoningInsideUntil) || m.Original && hasAnyPrefix(s.Version, "0.", "1.0.", "1.1.")
}

// inputHoldsCache reports whether the logged input includes the cache reads.
func (m *message) inputHoldsCache(s *session) bool {
	// A session that 0.x created after the change belongs to someone who had not upgraded.
	notUpgraded := m.Original && s.Created >= uncachedInputSince && strings.HasPrefix(s.Version, "0.")
	t := &m.Bill.Tokens
	return (m.before(uncachedInputSince) || notUpgraded) && t.Input >= t.Cache.Read && t.Cache.Write == 0 && !m.usesAnthropicAPI()
}

// usesAnthropicAPI tells the providers that have always counted cached tokens apart from input.
// opencode goes by whether a reply has Anthropic's or Bedrock's metadata, which it does not log.
func (m *message) usesAnthropicAPI() bool {
	if hasAnyPrefix(m.Provider, "amazon-bedrock", "kimi-for-coding", "minimax") || strings.Contains(m.Provider, "anthropic") {
		return true
	}
	// These relays serve Claude through OpenAI's API.
	return strings.Contains(m.Model, "claude") && !hasAnyPrefix(m.Provider, "github-copilot", "openrouter")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
