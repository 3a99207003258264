package price

import (
	"cmp"
	"strings"

	"github.com/convo/convo/analyze/price/internal/sheet"
)

const (
	// govCloudPremium is what Bedrock charges in AWS GovCloud, for old and new models alike.
	govCloudPremium = 1.2
	// usualFastMode is the multiplier of every Claude model that has had a fast mode since Opus 4.8.
	usualFastMode = 2
)

// tierOf returns the tier that is still to be charged for, in its one name. A tier in the id wins
// over the logged one.
func (m *match) tierOf(logged string) string {
	switch tier := cmp.Or(m.tier, strings.ToLower(logged)); {
	case m.tierInRates, tier == "standard", tier == "default", tier == "auto":
		return ""
	case tier != "priority":
		return tier
	case m.isClaude():
		// Anthropic's priority tier is reserved capacity, not its fast mode.
		return ""
	}
	return "fast"
}

func (m *match) isClaude() bool { return sheet.IsClaude(sheet.Key(m.id)) }

func (m *match) tierMultiplier(tier string) (float64, Doubt) {
	terms := &m.model.Terms
	listed := map[string]*float64{"": new(1.0), "fast": terms.Fast, "ultrafast": terms.Ultrafast, "flex": terms.Flex, "batch": terms.Batch}
	switch {
	case listed[tier] != nil:
		return *listed[tier], ""
	case tier == "fast" && m.isClaude() && m.embedded:
		// The embedded table lists every Claude model that has a fast mode. The others ignore the request.
		return 1, ""
	case tier == "fast" && m.isClaude() && m.source == "update":
		return usualFastMode, doubtTier
	case tier == "ultrafast":
		return valueOr(terms.Fast, 1), doubtTier
	}
	return 1, doubtTier
}

// regionMultiplier charges for staying in a region once, however that was asked for.
func (m *match) regionMultiplier(region string) (float64, Doubt) {
	premium := valueOr(m.model.Endpoint, 1)
	switch {
	case m.endpointInRates:
		return 1, ""
	case m.endpoint >= sheet.Global && m.model.Endpoint == nil && !m.isClaude():
		return m.govCloudOr(1), doubtEndpoint
	case m.endpoint >= sheet.Regional:
		return m.govCloudOr(premium), ""
	case region == "us" || region == "eu":
		return valueOr(m.model.Region, 1), ""
	case premium != 1 && m.endpoint != sheet.Global && (m.endpoint == sheet.Unstated || region == "unlogged"):
		return 1, doubtRegion
	}
	return 1, ""
}

func (m *match) govCloudOr(premium float64) float64 {
	if m.endpoint == sheet.GovCloud {
		return govCloudPremium
	}
	return premium
}
