package lever

import (
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

const flagStandardTier = "standard-tier"

// StandardTier runs every call at the standard tier.
type StandardTier struct{}

// Flag implements [Change].
func (StandardTier) Flag() string    { return flagStandardTier }
func (StandardTier) value() string   { return "" }
func (StandardTier) subject() string { return "" }

func (StandardTier) policy(c *Conversation) timeline.Policy {
	if !slices.ContainsFunc(c.settings, c.hasTier) {
		return nil
	}
	standard := map[*transcript.Setting]*transcript.Setting{}
	return timeline.EachStep(func(step *timeline.Step) {
		if step.Tariff == nil || !c.hasTier(setting{step.Setting, step.Model}) {
			return
		}
		if standard[step.Setting] == nil {
			plain := *step.Setting
			plain.Tier, standard[step.Setting] = "", &plain
		}
		step.Setting = standard[step.Setting]
		c.reprice(step, c.namesOf(step.Model).withoutTier)
	})
}

// hasTier reports whether a call names a tier, in its setting or in its model's id.
func (c *Conversation) hasTier(s setting) bool {
	return s.Tier != "" && s.Tier != "standard" && s.Tier != "default" || c.namesOf(s.model).withoutTier != s.model
}
