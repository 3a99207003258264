package parse

import (
	"context"

	"github.com/convo/convo/parse/transcript"
)

// A Corpus is every transcript that some options lead to, sorted into families that are read one
// at a time. With a history, only their outlines are in memory.
type Corpus struct {
	// Families are those that have any thread, in the order of their first paths.
	Families []transcript.Family
	// Searched lists the places that were looked in, whether or not they exist.
	Searched []string

	sources []*transcript.Transcript
}

// Open brings the history up to date, and returns all that the options lead to. A damaged or
// unreadable source is no error, but one of the corpus's problems. A path that does not exist is an error.
func Open(ctx context.Context, opts Options) (*Corpus, error) {
	loaded, err := Load(ctx, opts)
	if err != nil {
		return nil, err
	}
	c := &Corpus{Searched: loaded.Searched, sources: loaded.Transcripts}
	holders, leaders := make(map[transcript.Key]int), make([]int, len(c.sources))
	root := func(i int) int {
		for ; leaders[i] != i; i = leaders[i] {
			leaders[i] = leaders[leaders[i]]
		}
		return i
	}
	for i, t := range c.sources {
		leaders[i] = i
		for _, thread := range t.Threads {
			thread.EachKey(func(key transcript.Key) {
				if other, held := holders[key]; held {
					a, b := root(i), root(other)
					leaders[max(a, b)] = min(a, b)
				} else if !key.IsZero() {
					holders[key] = i
				}
			})
		}
	}
	members := make([][]*transcript.Transcript, len(c.sources))
	for i, t := range c.sources {
		if len(t.Threads) > 0 {
			members[root(i)] = append(members[root(i)], t)
		}
	}
	for _, group := range members {
		if len(group) == 0 {
			continue
		}
		family := transcript.Family{Read: func() []*transcript.Transcript { return group }}
		for _, t := range group {
			family.Add(new(transcript.OutlineOf(t.Threads)))
		}
		c.Families = append(c.Families, family)
	}
	return c, nil
}

// Sources lists every source, sorted by path and part. The history is one of them if it has
// problems. Reading a family can reveal such a problem, so ask for them after reading.
func (c *Corpus) Sources() []transcript.Source {
	families := make(map[*transcript.Transcript]int)
	for i := range c.Families {
		for _, t := range c.Families[i].Read() {
			families[t] = i + 1
		}
	}
	sources := make([]transcript.Source, len(c.sources))
	for i, t := range c.sources {
		sources[i] = transcript.Source{Path: t.Path, Part: t.Part, Gone: t.Gone, Problems: t.Problems, Family: families[t] - 1}
	}
	return sources
}
