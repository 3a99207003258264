package ledger

import "github.com/convo/convo/parse/mask"

// dropText applies [Options.NoText], so that no report has any text to show. It is the last step of
// building a family, which therefore has the same owners, projects and prices with it and without it.
func (b *builder) dropText() {
	if !b.options.NoText {
		return
	}
	for _, c := range b.Conversations {
		c.SubagentType = mask.WithoutFolders(c.SubagentType)
		for _, t := range c.Threads {
			t.Thread = t.WithoutText(mask.WithoutFolders)
		}
	}
	var last *Terms
	for i := range b.Entries {
		if terms := b.Entries[i].Terms; terms != last {
			setting := *terms.Setting
			setting.Model, setting.Skill = mask.WithoutFolders(setting.Model), mask.WithoutFolders(setting.Skill)
			terms.Setting, terms.ModelID, last = &setting, mask.WithoutFolders(terms.ModelID), terms
		}
	}
}
