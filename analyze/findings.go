package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/ledger"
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
	// LongContext has a Count of calls with very long prompts. Top is the session in which they cost
	// most, with its largest prompt in Tokens and its number of such calls in Times.
	LongContext FindingKind = "long_context"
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
	// Tool is the summary of a tool use, which is transcript text, or without one the tool's name. IsPath says that it names a file.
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

// HeavyFileTokens is the size from which an instruction file counts as heavy.
const HeavyFileTokens = 2000

// What it takes to be worth a look.
const (
	mostFindings = 5
	// A finding costs at least leastCost, and either a fiftieth of the bill or alwaysWorthIt.
	leastCost     = transcript.Dollar / 50
	leastShare    = 50
	alwaysWorthIt = 5 * transcript.Dollar

	readsOfOneFile = 3
	waitsInOneTurn = 3
)

// Findings lists at most five things that are worth a look, most expensive first.
func (v *View) Findings() []Finding { return v.joinFindings(new(Pass))() }

func (v *View) joinFindings(pass *Pass) func() []Finding {
	split, sums := v.joinSplits(pass), Join(pass, v, newFindingSums)
	return func() []Finding { return sums().list(v.ledger, split()) }
}

func (s *findingSums) list(l *ledger.Ledger, split *splits) []Finding {
	context := &split.context
	var bill transcript.Money
	for _, amount := range context.balances {
		bill += amount.Cost
	}
	isSmall := func(f Finding) bool { return f.Cost < leastCost || f.Cost < min(bill/leastShare, alwaysWorthIt) }
	findings := slices.DeleteFunc([]Finding{
		s.oversizedResults(), s.cacheMisses(),
		context.unused(l, UnusedMCP, transcript.PartToolDefinitions, transcript.BucketMCP, isSmall),
		context.unused(l, UnusedSkills, transcript.PartSkills, transcript.BucketSkill, isSmall),
		context.finding(HeavyInstructions, transcript.PartInstructions, func(l Label) bool { return l.Figure >= HeavyFileTokens }),
		context.finding(HeavyHooks, transcript.PartInjected, func(l Label) bool { return strings.HasPrefix(l.Name, "hook") }),
		s.repeatedReads(), s.polling(&split.activities), s.longContext(),
	}, isSmall)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Cost, a.Cost) })
	return findings[:min(len(findings), mostFindings)]
}

// findingSums is the fold of the findings that the two splits do not show.
type findingSums struct {
	oversized, rereads, polls, long instances
	// rereadFiles has the fingerprint of each file that was read again and again.
	rereadFiles map[uint32]bool
	readings    readings
	misses      missSums
}

func newFindingSums() *findingSums {
	return &findingSums{
		oversized: newInstances(), rereads: newInstances(), polls: newInstances(), long: newInstances(),
		rereadFiles: map[uint32]bool{}, readings: readings{latest: map[uint32]int32{}}, misses: newMissSums(1),
	}
}

// trim drops all that only adding a family needs.
func (s *findingSums) trim() {
	s.readings = readings{}
	s.misses.rows.cut()
	for _, kind := range [...]*instances{&s.oversized, &s.rereads, &s.polls, &s.long} {
		kind.top.cut()
	}
}

func (s *findingSums) Add(p *Picked) {
	s.addOversized(p)
	s.addRereads(p)
	s.addPolls(p)
	s.addLongContext(p)
	s.misses.add(p)
	for _, kind := range [...]*instances{&s.oversized, &s.rereads, &s.polls, &s.long} {
		kind.top.endFamily()
	}
}

func (s *findingSums) Merge(other *findingSums) {
	s.oversized.merge(&other.oversized)
	s.rereads.merge(&other.rereads)
	s.polls.merge(&other.polls)
	s.long.merge(&other.long)
	maps.Copy(s.rereadFiles, other.rereadFiles)
	s.misses.merge(&other.misses)
}

// instances sum the cases of one kind of finding, and keep the most expensive.
type instances struct {
	cost  transcript.Money
	count int
	top   ranking[Instance]
}

func newInstances() instances { return instances{top: ranking[Instance]{top: 1}} }

func (s *instances) merge(other *instances) {
	s.cost, s.count = s.cost+other.cost, s.count+other.count
	s.top.merge(&other.top)
}

func (s *instances) finding(kind FindingKind) Finding {
	finding := Finding{Kind: kind, Cost: s.cost, Count: s.count}
	if top := s.top.result().Top; len(top) > 0 {
		finding.Top = *top[0]
	}
	return finding
}

func instanceOf(u *ledger.Use, tokens, times int64) Instance {
	summary := u.Thread.Texts.Get(u.Tool.Summary)
	return Instance{Session: u.Turn.Session.ID, Tool: cmp.Or(summary, u.Kind().Name), IsPath: summary != "" && u.Tool.Target != 0, Tokens: tokens, Times: times}
}

func (s *findingSums) addOversized(p *Picked) {
	results := p.carry().results
	for i := range results {
		if results[i].tokens < OversizedTokens || results[i].cost == 0 || p.Family.Uses[i].Turn == nil {
			continue
		}
		it := resultItem{&p.Family.Uses[i], results[i]}
		s.oversized.cost, s.oversized.count = s.oversized.cost+it.cost, s.oversized.count+1
		if r := p.rankOfResult(it, i); s.oversized.top.admits(&r) {
			s.oversized.top.put(&r, func() Instance { return instanceOf(it.Use, it.tokens, (it.carried+it.tokens/2)/it.tokens) })
		}
	}
}

func (s *findingSums) oversizedResults() Finding {
	finding := s.oversized.finding(OversizedResult)
	finding.ShownBy = Lookup{Report: "results"}
	return finding
}

func (s *findingSums) cacheMisses() Finding {
	misses := s.misses.rows.result()
	finding := Finding{Kind: CacheMisses, Cost: s.misses.extra, Count: misses.Count, ShownBy: Lookup{Report: "cache"}}
	for _, cause := range slices.Sorted(maps.Keys(s.misses.causes)) {
		finding.Labels = append(finding.Labels, Label{string(cause), s.misses.causes[cause]})
	}
	if misses.Count > 0 {
		finding.Top.Session = misses.Top[0].Session
	}
	return finding
}
