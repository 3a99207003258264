package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/parse/transcript"
)

// CheckModels returns an error if a lever asks for a model that has no price. It reads no transcript.
func CheckModels(set lever.Set, prices *price.Table, clients Clients) error {
	for _, l := range set.Levers() {
		var model string
		switch change := l.Change.(type) {
		case lever.SwapModel:
			model = change.To
		case lever.SubagentModel:
			model = change.Model
		}
		if model != "" && prices.Tariff(model, "", "") == nil {
			return fmt.Errorf("%s: the model %q has no price; try %s, or any that `convo prices` lists", l, model, listed(suggestions(model, prices, clients)))
		}
	}
	return nil
}

// suggestions returns the priced models whose ids hold a name or, failing those, the newest that the clients offer.
func suggestions(name string, prices *price.Table, clients Clients) []string {
	alike := slices.DeleteFunc(prices.Models(), func(id string) bool { return !strings.Contains(id, strings.ToLower(name)) })
	if len(alike) > 0 {
		slices.Reverse(alike)
		return alike
	}
	for _, agent := range slices.Sorted(maps.Keys(clients)) {
		alike = append(alike, prices.Newest(clients[agent].Lines...)...)
	}
	return slices.DeleteFunc(alike, func(id string) bool { return id == "" })
}

// check returns an error if a lever names something that no picked conversation has. A saving of
// nothing would hide the mistake.
func (inv inventory) check(set lever.Set, prices *price.Table) error {
	for _, l := range set.Levers() {
		if l.Agent != "" && inv[l.Agent] == nil {
			return nothingNamed(l, "agent", slices.Sorted(maps.Keys(inv)))
		}
		s := inv.within(l.Agent)
		switch change := l.Change.(type) {
		case lever.SwapModel:
			maps.Copy(s.models, s.subagentModels)
			if _, used := s.models[prices.Canonical(change.From)]; !used {
				return nothingNamed(l, "model", byCost(s.models))
			}
		case lever.Drop:
			if drops := s.drops(); !slices.Contains(drops, change) {
				return nothingNamed(l, "server, skill or hook", dropNames(drops, change.Kind))
			}
		case lever.Trim:
			if !slices.ContainsFunc(s.accounts(), change.Trims) {
				return nothingNamed(l, "instruction file", s.files())
			}
		}
	}
	return nil
}

func nothingNamed(l lever.Lever, noun string, names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("%s: these sessions show no %s at all", l, noun)
	}
	return fmt.Errorf("%s: these sessions have no such %s; they have %s", l, noun, listed(names))
}

// drops returns what could be dropped, the largest first.
func (s *stock) drops() (drops []lever.Drop) {
	for _, account := range s.accounts() {
		if drop, can := lever.DropOf(account); can {
			drops = append(drops, drop)
		}
	}
	return drops
}

// dropNames puts those of one kind first.
func dropNames(drops []lever.Drop, first lever.Extension) []string {
	var wanted, others []string
	for _, drop := range drops {
		if drop.Kind == first {
			wanted = append(wanted, drop.String())
		} else {
			others = append(others, drop.String())
		}
	}
	return append(wanted, others...)
}

// files returns the instruction files, the largest first.
func (s *stock) files() (files []string) {
	for _, account := range s.accounts() {
		if account.Part == transcript.PartInstructions {
			files = append(files, account.Label)
		}
	}
	return files
}

func listed(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
