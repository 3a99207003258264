package parse

import (
	"slices"
	"sync"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// Some agents keep the titles of all their sessions in one file. If that file joined those sessions
// into one family, a report on one day would have to read them all. So it stays apart, and
// lends each family the titles that concern it.

// A titleList is one such file.
type titleList struct {
	// entries are the file's versions, and listed has the conversations that they name.
	entries []*index.Entry
	listed  map[transcript.Conversation]bool
	// titles reads the file once, for all the families that borrow from it.
	titles func() map[transcript.Conversation][]*transcript.Transcript
}

func newTitleList(reader *familyReader, outline *transcript.Outline) titleList {
	list := titleList{entries: reader.entries, listed: make(map[transcript.Conversation]bool, len(outline.Conversations))}
	for _, name := range outline.Conversations {
		list.listed[name] = true
	}
	list.titles = sync.OnceValue(func() map[transcript.Conversation][]*transcript.Transcript {
		titles := make(map[transcript.Conversation][]*transcript.Transcript, len(list.listed))
		for _, t := range reader.read() {
			for i, thread := range t.Threads {
				name := transcript.Conversation{Agent: thread.Agent, ID: thread.ID}
				titles[name] = append(titles[name], &transcript.Transcript{Path: t.Path, Part: t.Part, Gone: t.Gone, Threads: t.Threads[i : i+1 : i+1]})
			}
		}
		return titles
	})
	return list
}

// lendTitles has each family read its titles along with its own sources.
func (c *Corpus) lendTitles() {
	for i, group := range c.groups {
		if !group[0].OnlyTitles {
			continue
		}
		list := newTitleList(&c.readers[i], &c.Families[i].Outline)
		// A title means nothing without its conversation.
		c.Families[i].Read = func() []*transcript.Transcript { return nil }
		for j := range c.Families {
			if !c.groups[j][0].OnlyTitles {
				list.lendTo(&c.Families[j])
			}
		}
	}
}

func (list *titleList) lendTo(family *transcript.Family) {
	var names []transcript.Conversation
	for _, name := range family.Conversations {
		if list.listed[name] && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return
	}
	readOwn := family.Read
	family.Read = func() []*transcript.Transcript {
		transcripts := slices.Clone(readOwn())
		for _, name := range names {
			transcripts = append(transcripts, list.titles()[name]...)
		}
		return transcripts
	}
	if lent := index.Revision(list.entries); lent == 0 || family.Revision == 0 {
		family.Revision = 0
	} else {
		family.Revision += lent
	}
}
