package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// A Finding is spending that is worth a look. Its Cost is what the ledger shows was spent, and no promise of a saving.
type Finding struct {
	// Kind is "oversized_result", "cache_misses", "unused_mcp", "unused_skills", "heavy_instructions",
	// "heavy_hooks", "repeated_read" or "polling".
	Kind string
	Cost transcript.Money
	// Evidence is one line, and may quote a transcript.
	Evidence string
	// Session is that of the dearest instance, where the finding has one.
	Session string
}

// What it takes to be worth a look.
const (
	mostFindings = 5
	// A finding costs at least leastCost, and either a fiftieth of the bill or alwaysWorthIt.
	leastCost     = transcript.Dollar / 50
	leastShare    = 50
	alwaysWorthIt = 5 * transcript.Dollar

	oversizedTokens = 5000
	heavyFileTokens = 2000
	readsOfOneFile  = 3
	waitsInOneTurn  = 3
)

// Findings lists at most five things that are worth a look, dearest first.
func (v *View) Findings() []Finding {
	var bill transcript.Money
	for _, amount := range v.carry().balances {
		bill += amount.cost
	}
	mcp, skills := v.unusedOffers()
	findings := slices.DeleteFunc([]Finding{
		v.oversizedResults(), v.cacheMisses(), mcp, skills, v.heavyInstructions(), v.heavyHooks(), v.repeatedReads(), v.polling(),
	}, func(f Finding) bool { return f.Cost < leastCost || f.Cost < min(bill/leastShare, alwaysWorthIt) })
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Cost, a.Cost) })
	return findings[:min(len(findings), mostFindings)]
}

func (v *View) oversizedResults() Finding {
	finding, count := Finding{Kind: "oversized_result"}, 0
	var dearest resultItem
	for index, results := range v.carry().results {
		for i := range results {
			it := resultItem{&v.families[index].uses[i], &results[i]}
			if it.tokens < oversizedTokens || it.cost == 0 || it.turn == nil {
				continue
			}
			finding.Cost, count = finding.Cost+it.cost, count+1
			if dearest.use == nil || compareResults(it, dearest) < 0 {
				dearest = it
			}
		}
	}
	if count == 0 {
		return finding
	}
	finding.Session = dearest.turn.session.ID
	sent := counted((dearest.carried+dearest.tokens/2)/dearest.tokens, "time", "times")
	finding.Evidence = fmt.Sprintf("one result of %s tokens, %s, was sent %s", grouped(dearest.tokens), dearest.quote(), sent)
	if count > 1 {
		finding.Evidence = fmt.Sprintf("%s results of over %s tokens; the dearest, %s, was sent %s",
			grouped(int64(count)), grouped(oversizedTokens), dearest.quote(), sent)
	}
	return finding
}

func (v *View) cacheMisses() Finding {
	study := v.cache()
	counts := map[string]int64{}
	for i := range study.misses {
		counts[study.misses[i].cause]++
	}
	evidence := counted(int64(len(study.misses)), "cache miss", "cache misses")
	for _, cause := range [...]struct{ name, words string }{
		{causePause, "after a pause"}, {causeModel, "after a switch of model"}, {causeChange, "after tools or instructions changed"},
	} {
		switch count := counts[cause.name]; count {
		case 0:
		case int64(len(study.misses)):
			evidence += " " + cause.words
		default:
			evidence += ", " + grouped(count) + " " + cause.words
		}
	}
	finding := Finding{Kind: "cache_misses", Cost: study.extra, Evidence: evidence}
	if len(study.misses) > 0 {
		finding.Session = study.misses[0].entry.turn.session.ID
	}
	return finding
}

// unusedOffers finds the MCP servers and skills that were carried and that no loaded session ever used.
func (v *View) unusedOffers() (mcp, skills Finding) {
	used := map[activity]bool{}
	for _, f := range v.ledger.families {
		for _, m := range f.members {
			for i := range m.thread.Kinds {
				if kind := &m.thread.Kinds[i]; kind.Bucket == transcript.BucketMCP || kind.Bucket == transcript.BucketSkill {
					used[activity{kind.Bucket, kind.Label}] = true
				}
			}
			for i := range m.thread.Settings {
				if skill := m.thread.Settings[i].Skill; skill != "" {
					used[activity{transcript.BucketSkill, skill}] = true
				}
			}
		}
	}
	unused := func(kind string, part transcript.Part, bucket transcript.Bucket, one, many string) Finding {
		cost, labels := v.carried(part, func(label string, _ *balance) bool { return !used[activity{bucket, label}] })
		return Finding{Kind: kind, Cost: cost, Evidence: counted(int64(len(labels)), one, many) + " carried and never used: " + listed(labels)}
	}
	return unused("unused_mcp", transcript.PartToolDefinitions, transcript.BucketMCP, "MCP server", "MCP servers"),
		unused("unused_skills", transcript.PartSkills, transcript.BucketSkill, "skill", "skills")
}

func (v *View) heavyInstructions() Finding {
	cost, files := v.carried(transcript.PartInstructions, func(_ string, amount *balance) bool { return amount.largest >= heavyFileTokens })
	for i, file := range files {
		files[i] += " (" + grouped(v.carry().balances[account{transcript.PartInstructions, file}].largest) + " tokens)"
	}
	evidence := listed(files) + " is sent with every call"
	if len(files) > 1 {
		evidence = listed(files) + " are sent with every call"
	}
	return Finding{Kind: "heavy_instructions", Cost: cost, Evidence: evidence}
}

func (v *View) heavyHooks() Finding {
	cost, labels := v.carried(transcript.PartInjected, func(label string, _ *balance) bool { return strings.HasPrefix(label, "hook") })
	return Finding{Kind: "heavy_hooks", Cost: cost, Evidence: "text from hooks stays in the context: " + listed(labels)}
}

// carried returns the cost of a part's chosen labels, and those labels, dearest first.
func (v *View) carried(part transcript.Part, chosen func(label string, amount *balance) bool) (cost transcript.Money, labels []string) {
	balances := v.carry().balances
	for a, amount := range balances {
		if a.part == part && a.label != "" && chosen(a.label, amount) {
			cost, labels = cost+amount.cost, append(labels, a.label)
		}
	}
	slices.SortFunc(labels, func(x, y string) int {
		return cmp.Or(cmp.Compare(balances[account{part, y}].cost, balances[account{part, x}].cost), cmp.Compare(x, y))
	})
	return cost, labels
}
