package sheet

import (
	"maps"
	"slices"

	"github.com/goccy/go-json"
)

// The shapes of the model data in the pi-ai package.
type (
	piModel struct {
		Provider string `json:"provider"`
		Cost     piCost `json:"cost"`
	}
	piCost struct {
		Above      int64    `json:"inputTokensAbove"`
		Input      *float64 `json:"input"`
		Output     *float64 `json:"output"`
		CacheRead  *float64 `json:"cacheRead"`
		CacheWrite *float64 `json:"cacheWrite"`
		Tiers      []piCost `json:"tiers"`
	}
)

func (d *Document) readPi(models object) (Sheet, error) {
	var offers []offer
	for _, id := range slices.Sorted(maps.Keys(models)) {
		var p piModel
		if json.Unmarshal(models[id], &p) != nil {
			return nil, d.Blame(id, errNotRates)
		}
		o := offer{provider: p.Provider, id: id}
		for _, c := range append(p.Cost.Tiers, p.Cost) {
			// A cache rate of zero stands for one that is not listed.
			o.Cards = append(o.Cards, Card{Above: c.Above, Input: c.Input, Output: c.Output, CacheRead: nonZero(c.CacheRead), CacheWrite5m: nonZero(c.CacheWrite)})
		}
		offers = append(offers, o)
	}
	return choose(offers), nil
}
