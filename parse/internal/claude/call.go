package claude

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A request is an entry of the client's request log.
type request struct {
	Link link            `json:"link"`
	Time transcript.Time `json:"time"`
}

// rememberedCalls is how many calls back a compaction's surviving messages can be placed.
const rememberedCalls = 48

func (p *parser) foldAssistant(c *conversation, r *record, line int) {
	m := &r.message
	if string(m.model) == "<synthetic>" {
		p.foldSynthetic(c, r)
		return
	}
	index, isNew := int32(transcript.None), true
	if m.usage.logged {
		index, isNew = p.foldCall(c, r)
	} else {
		p.out.Warn("no_usage", "a reply has no usage, so its tokens are not counted", line)
	}
	if c.Role == roleSideCalls {
		return
	}
	c.thread.Sidecar = false
	if turn := c.turn(); r.root && turn != nil {
		// A source that links no reply to its prompt cannot show a rewind either.
		turn.Position = 0
	}
	c.Repeating = !isNew && (c.repeats(r) || r.link != 0 && r.link == c.Last || c.isOpening(r.link) ||
		c.thread.Calls[index].Turn != c.turnIndex() && r.time < c.thread.End)
	if r.event {
		p.runOf(c).Open = true
	}
	c.extend(r.time, false)
	for i := range m.blocks {
		if b := &m.blocks[i]; b.kind == blockToolUse {
			p.foldToolUse(c, r, b, index)
		} else if !c.Repeating {
			p.foldWords(c, r, b, index)
		}
	}
	if !c.Repeating {
		c.settleReply(r)
	}
}

func (c *conversation) isOpening(l link) bool { return l != 0 && slices.Contains(c.Openings, l) }

// foldCall merges one line of a reply into its call.
func (p *parser) foldCall(c *conversation, r *record) (index int32, isNew bool) {
	t, m := c.thread, &r.message
	index = c.callOfLine(r)
	if isNew = index == transcript.None; isNew {
		index = p.openCall(c, r)
	}
	c.Reply = lastReply{Call: index, Request: r.requestLink}
	call := &t.Calls[index]
	call.Miss = cmp.Or(call.Miss, m.miss)
	if isNew || fuller(&m.usage.tokens, &call.Usage) || len(m.stop) > 0 && m.usage.tokens == call.Usage {
		skill := c.TurnSkill
		if !isNew {
			// The line may repeat a call of an earlier turn.
			skill = t.Settings[call.Setting].Skill
		}
		call.Usage, call.Setting = m.usage.tokens, c.settingOf(r, skill)
		if m.usage.passes > 1 {
			call.Context = clamp(m.usage.largestPass)
		}
	}
	call.Stated, call.Searches = max(call.Stated, r.stated), max(call.Searches, clamp(m.usage.searches))
	if len(m.stop) > 0 {
		call.Flags &^= transcript.Unfinished
	}
	if call.Usage.Reasoning > 0 {
		call.Flags |= transcript.Thought
	}
	if int(index) == len(t.Calls)-1 {
		call.Duration = max(call.Duration, transcript.Between(c.Sent, r.time))
	}
	if r.wideWindow {
		t.Window = wideWindow
	}
	if len(m.usage.extra) > 0 {
		c.foldIterations(m.usage.extra, *call, index)
	}
	return index, isNew
}

// fuller reports whether a is a later account of a call than b. Only the output grows.
func fuller(a, b *transcript.Usage) bool {
	return a.Output > b.Output || a.Output == b.Output && a.Total()+a.Reasoning > b.Total()+b.Reasoning
}

func (p *parser) openCall(c *conversation, r *record) int32 {
	t := c.thread
	if c.Command != nil {
		c.startCommandTurn()
	}
	if c.Pull != nil {
		c.notePullRequestHead(string(r.branch))
	}
	call := transcript.Call{
		Key: r.message.key, Time: r.time, ID: t.IDs.Add(r.message.id), Turn: c.turnIndex(), Flags: transcript.Unfinished,
	}
	if r.message.reusable {
		call.Flags |= transcript.ReusableID
	}
	if c.Background {
		call.Flags |= transcript.Background
	}
	if c.Role == roleSideCalls {
		call.Purpose = transcript.PurposeCompaction
	}
	if c.inheriting() {
		t.Base.Call = call.Key
	}
	c.Sent, c.Input = c.Input, 0
	for _, sent := range p.Requests {
		if sent.Link == r.request && r.request != 0 {
			c.Sent = sent.Time
		}
	}
	// An answer followed by another call stays an answer.
	c.Answering, c.Local = false, false
	if steps := r.message.usage.extra; len(steps) > 0 {
		call.Setting = c.settingOf(r, c.TurnSkill)
		c.foldIterations(steps, call, transcript.None)
	}
	c.addCall(call, r.link)
	return clamp(len(t.Calls) - 1)
}

func (c *conversation) addCall(call transcript.Call, opening link) {
	c.thread.Calls = append(c.thread.Calls, call)
	if c.Role == roleTranscript || c.Role == roleLog && !c.thread.Subagent {
		c.Openings = keepLast(c.Openings, opening, rememberedCalls)
	}
}

// inheriting reports whether a forked subagent is still repeating its parent's call.
func (c *conversation) inheriting() bool {
	return c.thread.Subagent && c.thread.Forked && len(c.thread.Turns) == 0 && len(c.thread.Arrivals) == 0
}

// settingOf makes no strings for a setting that the thread has had lately. The skill is for a
// record that names none.
func (c *conversation) settingOf(r *record, skill string) int32 {
	const lately = 8
	t, u := c.thread, &r.message.usage
	version := r.version
	if version == nil {
		version = []byte(c.Version)
	}
	if len(r.skill) > 0 {
		skill, c.TurnSkill = "", ""
	}
	for i := len(t.Settings) - 1; i >= max(0, len(t.Settings)-lately); i-- {
		if s := &t.Settings[i]; s.Model == string(r.message.model) && s.Effort == string(r.effort) &&
			s.Tier == string(u.chosenTier()) && s.Region == string(u.region) && s.Branch == string(r.branch) &&
			s.Version == string(version) && (skill == "" && s.Skill == string(r.skill) || skill != "" && s.Skill == skill) {
			return clamp(i)
		}
	}
	return t.AddSetting(transcript.Setting{
		Model: string(r.message.model), Effort: string(r.effort), Tier: string(u.chosenTier()), Region: string(u.region),
		Branch: string(r.branch), Version: string(version), Skill: cmp.Or(skill, string(r.skill)),
	})
}
