package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A FindingKind is one way in which money is commonly wasted.
type FindingKind string

// The kinds of finding. Each comment says what the figures of a [Finding] hold for that kind.
const (
	// OversizedResult has a Count of results, and the Top one with its Tokens and the Times it was sent.
	OversizedResult FindingKind = "oversized_result"
	// CacheMisses has a Count of misses, and a Label for each cause with its number of misses.
	CacheMisses FindingKind = "cache_misses"
	// UnusedMCP and UnusedSkills have a Label for each server or skill that was sent and never used.
	UnusedMCP    FindingKind = "unused_mcp"
	UnusedSkills FindingKind = "unused_skills"
	// HeavyInstructions has a Label for each large instruction file, with its size in tokens.
	HeavyInstructions FindingKind = "heavy_instructions"
	// HeavyHooks has a Label for each hook whose text stays in the context.
	HeavyHooks FindingKind = "heavy_hooks"
	// RepeatedRead has a Count of files, and the Top one with the Times it was read.
	RepeatedRead FindingKind = "repeated_read"
	// Polling has a Count of calls that only waited, and in Top.Times those of the most expensive turn.
	Polling FindingKind = "polling"
)

// A Finding is spending that is worth a look. It holds figures, and leaves the wording to its reader.
type Finding struct {
	Kind FindingKind
	// Cost is what was spent. It is no promise of a saving.
	Cost  transcript.Money
	Count int
	// Top is the most expensive instance, where the kind has instances.
	Top Instance
	// Labels come most expensive first, except that the causes of cache misses come by name.
	Labels  []Label
	ShownBy Lookup
}

// An Instance is one case of a finding.
type Instance struct {
	Session string
	// Tool is the summary of a tool use, which is transcript text. IsPath says that it names a file.
	Tool          string
	IsPath        bool
	Tokens, Times int64
}

// A Label names something that a finding is about. The finding's kind says what Figure counts.
type Label struct {
	Name   string
	Figure int64
}

// A Lookup is the report that shows a finding in full, and what to narrow that report to.
type Lookup struct{ Report, Session, Bucket, Part string }

// OversizedTokens is the size from which a tool result counts as oversized.
const OversizedTokens = 5000

// What it takes to be worth a look.
const (
	mostFindings = 5
	// A finding costs at least leastCost, and either a fiftieth of the bill or alwaysWorthIt.
	leastCost     = transcript.Dollar / 50
	leastShare    = 50
	alwaysWorthIt = 5 * transcript.Dollar

	heavyFileTokens = 2000
	readsOfOneFile  = 3
	waitsInOneTurn  = 3
)

// Findings lists at most five things that are worth a look, most expensive first.
func (v *View) Findings() []Finding {
	var bill transcript.Money
	for _, amount := range v.carry().balances {
		bill += amount.Cost
	}
	mcp, skills := v.unusedOffers()
	findings := slices.DeleteFunc([]Finding{
		v.oversizedResults(), v.cacheMisses(), mcp, skills, v.heavyInstructions(), v.heavyHooks(), v.repeatedReads(), v.polling(),
	}, func(f Finding) bool { return f.Cost < leastCost || f.Cost < min(bill/leastShare, alwaysWorthIt) })
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Cost, a.Cost) })
	return findings[:min(len(findings), mostFindings)]
}

func (v *View) oversizedResults() Finding {
	finding := Finding{Kind: OversizedResult, ShownBy: Lookup{Report: "results"}}
	var top resultItem
	for index, results := range v.carry().results {
		for i := range results {
			it := resultItem{&v.families[index].uses[i], &results[i]}
			if it.tokens < OversizedTokens || it.cost == 0 || it.turn == nil {
				continue
			}
			finding.Cost, finding.Count = finding.Cost+it.cost, finding.Count+1
			if top.use == nil || compareResults(it, top) < 0 {
				top = it
			}
		}
	}
	if top.use != nil {
		finding.Top = top.instance((top.carried + top.tokens/2) / top.tokens)
		finding.Top.Tokens = top.tokens
	}
	return finding
}

func (u *use) instance(times int64) Instance {
	tool := cmp.Or(u.strand.Texts.Get(u.tool.Summary), u.kind().Name)
	return Instance{Session: u.turn.session.ID, Tool: tool, IsPath: u.tool.Target != 0, Times: times}
}

func (v *View) cacheMisses() Finding {
	study := v.cache()
	finding := Finding{Kind: CacheMisses, Cost: study.extra, Count: len(study.misses), ShownBy: Lookup{Report: "cache"}}
	counts := map[string]int64{}
	for i := range study.misses {
		counts[string(study.misses[i].Cause)]++
	}
	for _, cause := range slices.Sorted(maps.Keys(counts)) {
		finding.Labels = append(finding.Labels, Label{cause, counts[cause]})
	}
	if len(study.misses) > 0 {
		finding.Top.Session = study.misses[0].entry.turn.session.ID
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
	unused := func(bucket transcript.Bucket) func(Label) bool {
		return func(l Label) bool { return !used[activity{bucket, l.Name}] }
	}
	return v.contextFinding(UnusedMCP, transcript.PartToolDefinitions, unused(transcript.BucketMCP)),
		v.contextFinding(UnusedSkills, transcript.PartSkills, unused(transcript.BucketSkill))
}

func (v *View) heavyInstructions() Finding {
	return v.contextFinding(HeavyInstructions, transcript.PartInstructions, func(l Label) bool { return l.Figure >= heavyFileTokens })
}

func (v *View) heavyHooks() Finding {
	return v.contextFinding(HeavyHooks, transcript.PartInjected, func(l Label) bool { return strings.HasPrefix(l.Name, "hook") })
}

// contextFinding sums the chosen labels of one part of the context. A label's figure is its largest size in tokens.
func (v *View) contextFinding(kind FindingKind, part transcript.Part, chosen func(Label) bool) Finding {
	finding := Finding{Kind: kind, ShownBy: Lookup{Report: "context", Part: part.String()}}
	balances := v.carry().balances
	for a, amount := range balances {
		if label := (Label{a.Label, amount.Largest}); a.Part == part && a.Label != "" && chosen(label) {
			finding.Cost, finding.Labels = finding.Cost+amount.Cost, append(finding.Labels, label)
		}
	}
	slices.SortFunc(finding.Labels, func(x, y Label) int {
		return cmp.Or(cmp.Compare(balances[timeline.Account{Part: part, Label: y.Name}].Cost, balances[timeline.Account{Part: part, Label: x.Name}].Cost), cmp.Compare(x.Name, y.Name))
	})
	return finding
}
