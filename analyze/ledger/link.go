package ledger

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Session is a top-level conversation with all that it started.
type Session struct {
	*Conversation
	Project string
	// Subagents are at any depth, each after its parent.
	Subagents []*Conversation
	// Turns are the typed prompts, in order. Work before any of them goes to Prelude, which may be nil.
	Turns   []*Turn
	Prelude *Turn
	// Index is the place in [Family.Sessions].
	Index int
	// Filtered is true where the session is known only from exports that a filter made.
	Filtered bool

	// Unlogged is what the client counted and no call explains. It is dated at LastEntry.
	Unlogged  transcript.Money
	LastEntry int32
	// totalled are the times in which a client's total holds all usage.
	totalled []timeSpan
}

// A Spawn is the record of starting one subagent, with its copies merged.
type Spawn struct {
	transcript.Spawn
	// Holder is the thread that logged it.
	Holder *Thread
	// Use is the tool use that started it, or None.
	Use   int32
	child *Conversation
	// resumed is the time of the latest spawn that took up the same subagent again.
	resumed transcript.Time
}

// linkSubagents gives each subagent its parent, and each conversation its session.
func (b *builder) linkSubagents() {
	b.matchSpawns(b.gatherSpawns())
	for _, c := range b.Conversations {
		if c.Spawn != nil || c.Delegated && c.IsReal() {
			c.Parent = b.parentOf(c)
		}
	}
	for _, c := range b.Conversations {
		if c.Session == nil && (c.Parent != nil || c.IsReal()) {
			b.place(c)
		}
	}
}

// gatherSpawns lists each spawn once, in the conversation that owns its tool use.
func (b *builder) gatherSpawns() []*Spawn {
	type identity struct {
		use          int32
		thread, kind string
		at           transcript.Time
	}
	var spawns []*Spawn
	known := map[identity]*Spawn{}
	for _, c := range b.Conversations {
		for _, s := range c.Threads {
			for _, said := range s.Spawns {
				id := identity{use: transcript.None, thread: said.Thread}
				if said.Tool != transcript.None && s.CallsCount && s.UseOf[said.Tool] != transcript.None {
					id = identity{use: s.UseOf[said.Tool]}
				} else if said.Thread == "" {
					id.kind, id.at = said.Type, said.Time
				}
				if first := known[id]; first != nil {
					first.Thread, first.Started = cmp.Or(first.Thread, said.Thread), first.Started || said.Started
					first.State = max(first.State, said.State)
					continue
				}
				known[id] = &Spawn{Spawn: said, Holder: s, Use: id.use}
				spawns = append(spawns, known[id])
			}
		}
	}
	return spawns
}

// matchSpawns pairs spawns with subagents, by the surest evidence first.
func (b *builder) matchSpawns(spawns []*Spawn) {
	if len(spawns) == 0 {
		return
	}
	byTool, byTask := map[transcript.Key]*Conversation{}, map[transcript.Key][]*Conversation{}
	var orphans []*Conversation
	for _, c := range b.Conversations {
		if !c.Delegated {
			continue
		}
		byTool[FirstStated(c, func(s *Thread) transcript.Key { return s.SpawnedBy })] = c
		task := FirstStated(c, func(s *Thread) transcript.Key { return s.Task })
		byTask[task] = append(byTask[task], c)
		if !slices.ContainsFunc(c.Threads, func(s *Thread) bool { return !s.IsOrphan() }) {
			orphans = append(orphans, c)
		}
	}
	delete(byTool, transcript.Key{})
	delete(byTask, transcript.Key{})

	for _, sp := range spawns {
		name := transcript.Conversation{Agent: sp.Holder.Agent, ID: sp.Thread}
		switch {
		case sp.Thread != "" && (sp.Started || b.byName[name] != nil):
			if c := b.named(name); !sp.pair(c) && c.Spawn != nil {
				c.Spawn.resume(sp)
			}
		case sp.Use != transcript.None:
			sp.pair(byTool[b.Uses[sp.Use].Tool.Key])
		}
	}
	for _, sp := range spawns {
		if sp.Thread == "" && sp.child == nil {
			b.matchUnnamed(sp, byTask, orphans)
		}
	}
}

// matchUnnamed finds the subagent of a spawn that names none, or records that it is missing.
func (b *builder) matchUnnamed(sp *Spawn, byTask map[transcript.Key][]*Conversation, orphans []*Conversation) {
	alike := byTask[sp.Task]
	for len(alike) > 0 && alike[0].Spawn != nil {
		alike = alike[1:]
	}
	byTask[sp.Task] = alike
	for _, c := range alike {
		named := b.relative(c, FirstStated(c, func(s *Thread) string { return s.Parent }))
		if (named == nil || named == sp.Holder.Conversation) && sp.pair(c) {
			return
		}
	}
	for _, c := range orphans {
		apart := max(c.Start-sp.Time, sp.Time-c.Start)
		if sp.Tool == transcript.None && c.SubagentType == sp.Type && apart <= transcript.OrphanReach && sp.pair(c) {
			return
		}
	}
	if sp.Started {
		nameless := &Conversation{Order: len(b.Conversations), Opening: transcript.None}
		nameless.Agent = sp.Holder.Agent
		b.Conversations = append(b.Conversations, nameless)
		sp.pair(nameless)
	}
}

// pair makes c the spawn's subagent, unless it has a spawn already.
func (sp *Spawn) pair(c *Conversation) bool {
	if c == nil || c.Spawn != nil || c == sp.Holder.Conversation {
		return false
	}
	sp.child, c.Spawn, c.Delegated = c, sp, true
	c.SubagentType = cmp.Or(c.SubagentType, sp.Type)
	c.Start = cmp.Or(c.Start, sp.Time)
	return true
}

// resume takes the state from a later spawn of the same subagent.
func (sp *Spawn) resume(later *Spawn) {
	if later.Time > max(sp.Time, sp.resumed) && later.State != transcript.StateUnknown {
		sp.State, sp.resumed = later.State, later.Time
	}
}

// parentOf returns a subagent's parent, or nil if nothing names one.
func (b *builder) parentOf(c *Conversation) *Conversation {
	if c.Spawn != nil {
		return c.Spawn.Holder.Conversation
	}
	parentID := FirstStated(c, func(s *Thread) string { return s.Parent })
	if parent := b.relative(c, parentID); parent != nil {
		return parent
	}
	// A fork may hold copies of its ancestor's subagents that name the fork as their session, so the oldest
	// session that is named wins.
	var oldest *Conversation
	for _, s := range c.Threads {
		if top := b.relative(c, s.Session); top != nil && (oldest == nil || top.Order < oldest.Order) {
			oldest = top
		}
	}
	absent := cmp.Or(FirstStated(c, func(s *Thread) string { return s.Session }), parentID)
	if oldest != nil || absent == "" || absent == c.ID {
		return oldest
	}
	return b.named(transcript.Conversation{Agent: c.Agent, ID: absent})
}

// place gives c, and each conversation above it, its session and depth.
func (b *builder) place(c *Conversation) {
	const onPath = -1
	var path []*Conversation
	for ; c != nil && c.Session == nil; c = c.Parent {
		if c.Depth == onPath {
			// Parents that name each other: the last one reached stands as the session.
			top := path[len(path)-1]
			top.Parent, top.Spawn = nil, nil
			break
		}
		c.Depth, path = onPath, append(path, c)
	}
	for _, c := range slices.Backward(path) {
		if c.Parent == nil {
			c.Depth, c.Session = 0, &Session{Conversation: c, Index: len(b.Sessions), LastEntry: transcript.None}
			b.Sessions = append(b.Sessions, c.Session)
		} else {
			c.Depth, c.Session = c.Parent.Depth+1, c.Parent.Session
			c.Missing = !c.hasUsage
			c.Session.Subagents = append(c.Session.Subagents, c)
		}
		if len(c.Threads) > 0 && (c.Parent == nil || len(c.Session.Threads) == 0) {
			c.Session.Filtered = !slices.ContainsFunc(c.Threads, func(s *Thread) bool { return !s.Filtered })
		}
		if c.Session.Project == "" {
			c.Session.Project = FirstStated(c, b.projectOf)
		}
	}
}

// IsWithin reports whether c is top, or a subagent at any depth below it.
func (c *Conversation) IsWithin(top *Conversation) bool {
	for c != nil && c != top {
		c = c.Parent
	}
	return c != nil
}
