package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A session is a top-level conversation with all that it started.
type session struct {
	*conversation
	project string
	// subagents are at any depth, each after its parent.
	subagents []*conversation
	// turns are the typed prompts, in order. Work before any of them goes to prelude, which may be nil.
	turns   []*turn
	prelude *turn
	// index is the place in family.sessions.
	index int
	// filtered is true where the session is known only from exports that a filter made.
	filtered bool

	// unlogged is what the client counted and no call explains. It is dated at lastEntry.
	unlogged  transcript.Money
	lastEntry int32
	// covered are the stretches in which a client's total holds all usage.
	covered []stretch
}

// A spawn is the settled record of starting one subagent.
type spawn struct {
	transcript.Spawn
	strand *strand
	// use is the tool use that started it, or None.
	use   int32
	child *conversation
	// resumed is the time of the latest spawn that took up the same subagent again.
	resumed transcript.Time
}

// linkSubagents gives each subagent its parent, and each conversation its session.
func (b *builder) linkSubagents() {
	b.matchSpawns(b.gatherSpawns())
	for _, c := range b.conversations {
		if c.spawn != nil || c.delegated && c.isReal() {
			c.parent = b.parentOf(c)
		}
	}
	for _, c := range b.conversations {
		if c.session == nil && (c.parent != nil || c.isReal()) {
			b.place(c)
		}
	}
}

// gatherSpawns lists each spawn once, in the conversation that owns its tool use.
func (b *builder) gatherSpawns() []*spawn {
	type identity struct {
		use          int32
		thread, kind string
		at           transcript.Time
	}
	var spawns []*spawn
	known := map[identity]*spawn{}
	for _, c := range b.conversations {
		for _, s := range c.strands {
			for _, said := range s.Spawns {
				id := identity{use: transcript.None, thread: said.Thread}
				if said.Tool != transcript.None && s.worked && s.useOf[said.Tool] != transcript.None {
					id = identity{use: s.useOf[said.Tool]}
				} else if said.Thread == "" {
					id.kind, id.at = said.Type, said.Time
				}
				if first := known[id]; first != nil {
					first.Thread, first.Started = cmp.Or(first.Thread, said.Thread), first.Started || said.Started
					first.State = max(first.State, said.State)
					continue
				}
				known[id] = &spawn{Spawn: said, strand: s, use: id.use}
				spawns = append(spawns, known[id])
			}
		}
	}
	return spawns
}

// matchSpawns pairs spawns with subagents, by the surest evidence first.
func (b *builder) matchSpawns(spawns []*spawn) {
	if len(spawns) == 0 {
		return
	}
	byTool, byTask := map[transcript.Key]*conversation{}, map[transcript.Key][]*conversation{}
	var orphans []*conversation
	for _, c := range b.conversations {
		if !c.delegated {
			continue
		}
		byTool[stated(c, func(s *strand) transcript.Key { return s.SpawnedBy })] = c
		task := stated(c, func(s *strand) transcript.Key { return s.Task })
		byTask[task] = append(byTask[task], c)
		if !slices.ContainsFunc(c.strands, func(s *strand) bool { return !s.IsOrphan() }) {
			orphans = append(orphans, c)
		}
	}
	delete(byTool, transcript.Key{})
	delete(byTask, transcript.Key{})

	for _, sp := range spawns {
		name := transcript.Conversation{Agent: sp.strand.Agent, ID: sp.Thread}
		switch {
		case sp.Thread != "" && (sp.Started || b.byName[name] != nil):
			if c := b.named(name); !sp.pair(c) && c.spawn != nil {
				c.spawn.resume(sp)
			}
		case sp.use != transcript.None:
			sp.pair(byTool[b.uses[sp.use].tool.Key])
		}
	}
	for _, sp := range spawns {
		if sp.Thread == "" && sp.child == nil {
			b.matchUnnamed(sp, byTask, orphans)
		}
	}
}

// matchUnnamed finds the subagent of a spawn that names none, or records that it is missing.
func (b *builder) matchUnnamed(sp *spawn, byTask map[transcript.Key][]*conversation, orphans []*conversation) {
	alike := byTask[sp.Task]
	for len(alike) > 0 && alike[0].spawn != nil {
		alike = alike[1:]
	}
	byTask[sp.Task] = alike
	for _, c := range alike {
		named := b.relative(c, stated(c, func(s *strand) string { return s.Parent }))
		if (named == nil || named == sp.strand.conversation) && sp.pair(c) {
			return
		}
	}
	for _, c := range orphans {
		apart := max(c.start-sp.Time, sp.Time-c.start)
		if sp.Tool == transcript.None && c.subagentType == sp.Type && apart <= transcript.OrphanReach && sp.pair(c) {
			return
		}
	}
	if sp.Started {
		nameless := &conversation{order: len(b.conversations), opening: transcript.None}
		nameless.Agent = sp.strand.Agent
		b.conversations = append(b.conversations, nameless)
		sp.pair(nameless)
	}
}

// pair makes c the spawn's subagent, unless it has a spawn already.
func (sp *spawn) pair(c *conversation) bool {
	if c == nil || c.spawn != nil || c == sp.strand.conversation {
		return false
	}
	sp.child, c.spawn, c.delegated = c, sp, true
	c.subagentType = cmp.Or(c.subagentType, sp.Type)
	c.start = cmp.Or(c.start, sp.Time)
	return true
}

// resume takes the state from a later spawn of the same subagent.
func (sp *spawn) resume(later *spawn) {
	if later.Time > max(sp.Time, sp.resumed) && later.State != transcript.StateUnknown {
		sp.State, sp.resumed = later.State, later.Time
	}
}

// parentOf returns a subagent's parent, or nil if nothing names one.
func (b *builder) parentOf(c *conversation) *conversation {
	if c.spawn != nil {
		return c.spawn.strand.conversation
	}
	parentID := stated(c, func(s *strand) string { return s.Parent })
	if parent := b.relative(c, parentID); parent != nil {
		return parent
	}
	// A fork may hold copies of its ancestor's subagents, under its own name.
	var oldest *conversation
	for _, s := range c.strands {
		if top := b.relative(c, s.Session); top != nil && (oldest == nil || top.order < oldest.order) {
			oldest = top
		}
	}
	absent := cmp.Or(stated(c, func(s *strand) string { return s.Session }), parentID)
	if oldest != nil || absent == "" || absent == c.ID {
		return oldest
	}
	return b.named(transcript.Conversation{Agent: c.Agent, ID: absent})
}

// place gives c, and each conversation above it, its session and depth.
func (b *builder) place(c *conversation) {
	const onPath = -1
	var path []*conversation
	for ; c != nil && c.session == nil; c = c.parent {
		if c.depth == onPath {
			// Parents that name each other: the last one reached stands as the session.
			top := path[len(path)-1]
			top.parent, top.spawn = nil, nil
			break
		}
		c.depth, path = onPath, append(path, c)
	}
	for _, c := range slices.Backward(path) {
		if c.parent == nil {
			c.depth, c.session = 0, &session{conversation: c, index: len(b.sessions), lastEntry: transcript.None}
			b.sessions = append(b.sessions, c.session)
		} else {
			c.depth, c.session = c.parent.depth+1, c.parent.session
			c.missing = !c.hasUsage
			c.session.subagents = append(c.session.subagents, c)
		}
		if len(c.strands) > 0 && (c.parent == nil || len(c.session.strands) == 0) {
			c.session.filtered = !slices.ContainsFunc(c.strands, func(s *strand) bool { return !s.Filtered })
		}
		if c.session.project == "" {
			c.session.project = stated(c, func(s *strand) string { return b.spellings.projectOf(s.Thread, b.options.Projects) })
		}
	}
}
