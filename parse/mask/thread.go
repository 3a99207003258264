package mask

import "github.com/convo/convo/parse/transcript"

// Thread masks every text of a thread that was stored or exported unmasked, and reports whether it
// changed anything. An excerpt that ends inside a credential loses that part of it. References to
// excerpts stay valid, and the pages of Texts keep their lengths.
func Thread(t *transcript.Thread) bool {
	changed := t.Texts.Rewrite(whole)
	return Fields(t) || changed
}

// Fields masks all of a thread but its excerpts, which parsers mask as they cut them, and its ids.
// It reports whether it changed anything.
func Fields(t *transcript.Thread) (changed bool) {
	mask := func(fields ...*string) {
		for _, field := range fields {
			if masked := Text(*field); masked != *field {
				*field, changed = masked, true
			}
		}
	}
	mask(&t.Type, &t.CWD, &t.Repository, &t.Incomplete)
	for i := range t.Settings {
		s := &t.Settings[i]
		mask(&s.Model, &s.Effort, &s.Tier, &s.Region, &s.Branch, &s.Version, &s.Skill)
	}
	for i := range t.Kinds {
		k := &t.Kinds[i]
		mask(&k.Name, &k.Inner, &k.Program, &k.Subject, &k.Label)
	}
	for i := range t.Labels {
		mask(&t.Labels[i])
	}
	for i := range t.Totals {
		for m := range t.Totals[i].Models {
			mask(&t.Totals[i].Models[m].Model)
		}
	}
	for i := range t.PullRequests {
		mask(&t.PullRequests[i].Repository, &t.PullRequests[i].Branch)
	}
	for i := range t.Commits {
		mask(&t.Commits[i].SHA)
	}
	for i := range t.Spawns {
		mask(&t.Spawns[i].Type)
	}
	for i := range t.Approvals {
		mask(&t.Approvals[i].Tool)
	}
	for i := range t.Messages {
		mask(&t.Messages[i].Name, &t.Messages[i].Text)
	}
	for i := range t.Tasks {
		mask(&t.Tasks[i].Subject)
	}
	return changed
}
