package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// finding sums the chosen labels of one part of the context. A label's figure is its largest size in tokens.
func (s *contextSums) finding(kind FindingKind, part transcript.Part, chosen func(Label) bool) Finding {
	finding := Finding{Kind: kind, ShownBy: Lookup{Report: "context", Part: part.String()}}
	for a, amount := range s.balances {
		if label := (Label{a.Label, amount.Largest}); a.Part == part && a.Label != "" && chosen(label) {
			finding.Cost, finding.Labels = finding.Cost+amount.Cost, append(finding.Labels, label)
		}
	}
	costOf := func(l Label) transcript.Money { return s.balances[timeline.Account{Part: part, Label: l.Name}].Cost }
	slices.SortFunc(finding.Labels, func(x, y Label) int { return cmp.Or(cmp.Compare(costOf(y), costOf(x)), cmp.Compare(x.Name, y.Name)) })
	return finding
}

// unused finds the MCP servers, or the skills, that were carried and that no session of the ledger
// ever used, whether in view or not.
func (s *contextSums) unused(l *ledger.Ledger, kind FindingKind, part transcript.Part, bucket transcript.Bucket, isSmall func(Finding) bool) Finding {
	carried := s.finding(kind, part, func(Label) bool { return true })
	if isSmall(carried) {
		// Those of them that are unused cost less still, so there is no need to look.
		return carried
	}
	names := make([]string, len(carried.Labels))
	for i, label := range carried.Labels {
		names[i] = label.Name
	}
	names = NeverUsed(l, bucket, names)
	return s.finding(kind, part, func(l Label) bool { return slices.Contains(names, l.Name) })
}

// NeverUsed returns those of some MCP servers, or of some skills, that no session of a ledger used.
func NeverUsed(l *ledger.Ledger, bucket transcript.Bucket, names []string) []string {
	unused := map[string]bool{}
	for _, name := range names {
		unused[name] = true
	}
	// An outline does not tell a skill from a server of the same name, so one family is read for each name.
	mayUseOne := func(o *transcript.Outline) bool {
		return slices.ContainsFunc(o.Subjects, func(name string) bool { return unused[name] })
	}
	for f := range l.InOrder(mayUseOne) {
		for t := range f.Threads() {
			for i := range t.Kinds {
				if t.Kinds[i].Bucket == bucket {
					delete(unused, t.Kinds[i].Label)
				}
			}
			for i := 0; bucket == transcript.BucketSkill && i < len(t.Settings); i++ {
				delete(unused, t.Settings[i].Skill)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !unused[name] })
}
