package lever

import (
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

type tariffID struct{ model, tier, region string }

func (c *Conversation) tariff(id tariffID) *price.Tariff {
	tariff, known := c.tariffs[id]
	if !known {
		tariff = c.prices.Tariff(id.model, id.tier, id.region)
		c.tariffs[id] = tariff
	}
	return tariff
}

// reprice moves a step to another model, under its own tier and region. A call whose real cost is
// unknown stays as it is, as its saving would be unknown too.
func (c *Conversation) reprice(step *timeline.Step, model string) {
	if !step.Priced || step.Logged.Flags&transcript.Undivided != 0 {
		return
	}
	if tariff := c.tariff(tariffID{model, step.Setting.Tier, step.Setting.Region}); tariff != nil {
		step.Model, step.Tariff = model, tariff
	}
}

// modelNames are the other names of a model. The price table is too slow to be asked at every step.
type modelNames struct{ canonical, withoutTier string }

func (c *Conversation) namesOf(model string) modelNames {
	names, known := c.names[model]
	if !known {
		names = modelNames{c.prices.Canonical(model), c.prices.WithoutTier(model)}
		c.names[model] = names
	}
	return names
}

// canonical returns the id under which the price table knows a model.
func (c *Conversation) canonical(model string) string { return c.namesOf(model).canonical }
