package fold

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A loggedRequest is an entry of the client's request log.
type loggedRequest struct {
	Link record.Link     `json:"link"`
	Time transcript.Time `json:"time"`
}

// rememberedCalls is how many calls back a compaction's surviving messages can be placed.
const rememberedCalls = 48

func (p *parser) foldAssistant(c *conversation, r *record.Record, line int) {
	m := &r.Message
	if string(m.Model) == "<synthetic>" {
		c.foldSynthetic(r)
		return
	}
	index, isNew := int32(transcript.None), true
	if m.Usage.Logged {
		index, isNew = p.foldCall(c, r)
	} else {
		p.out.Warn("no_usage", "a reply has no usage, so its tokens are not counted", line)
	}
	if c.Role == roleSideCalls {
		return
	}
	c.thread.Sidecar = false
	if turn := c.thread.Turn(); r.Root && turn != nil {
		// This source does not link records to their parents, so rewinds cannot be found in it.
		turn.Position = 0
	}
	c.Repeating = !isNew && (c.repeats(r) || r.Link != 0 && r.Link == c.Last || c.isOpening(r.Link) ||
		c.thread.Calls[index].Turn != c.thread.TurnIndex() && r.Time < c.thread.End)
	if r.Event {
		p.runOf(c).Open = true
	}
	c.extend(r.Time, false)
	for i := range m.Blocks {
		if b := &m.Blocks[i]; b.Kind == record.BlockToolUse {
			c.foldToolUse(r, b, index)
		} else if !c.Repeating {
			c.foldWords(r, b, index)
		}
	}
	if !c.Repeating {
		c.updateOutcome(r)
	}
}

func (c *conversation) isOpening(l record.Link) bool { return l != 0 && slices.Contains(c.Openings, l) }

// foldCall merges one line of a reply into its call.
func (p *parser) foldCall(c *conversation, r *record.Record) (index int32, isNew bool) {
	t, m := c.thread, &r.Message
	index = c.callOfLine(r)
	if isNew = index == transcript.None; isNew {
		index = p.openCall(c, r)
	}
	c.Reply = lastReply{Call: index, Request: r.RequestLink}
	call := &t.Calls[index]
	call.Miss = cmp.Or(call.Miss, m.Miss)
	if isNew || fuller(&m.Usage.Tokens, &call.Usage) || len(m.Stop) > 0 && m.Usage.Tokens == call.Usage {
		if call.Usage = m.Usage.Tokens; !isNew {
			// The line may repeat a call of an earlier turn, which keeps that turn's skill.
			call.Setting = t.AddSetting(c.settingOf(r, t.Settings[call.Setting].Skill))
		}
		if m.Usage.Passes > 1 {
			call.Context = format.Size(m.Usage.LargestPass)
		}
	}
	call.Stated, call.Searches = max(call.Stated, r.Stated), max(call.Searches, format.Size(m.Usage.Searches))
	if len(m.Stop) > 0 {
		call.Flags &^= transcript.Unfinished
	}
	if call.Usage.Reasoning > 0 {
		call.Flags |= transcript.Thought
	}
	if int(index) == len(t.Calls)-1 {
		call.Duration = max(call.Duration, transcript.Between(c.Sent, r.Time))
	}
	if r.WideWindow {
		t.Window = record.WideWindow
	}
	if len(m.Usage.Extra) > 0 {
		c.foldIterations(m.Usage.Extra, request{call: *call, id: t.IDs.Get(call.ID), setting: t.Settings[call.Setting], index: index})
	}
	return index, isNew
}

// fuller reports whether a is a later account of a call than b. Only the output grows.
func fuller(a, b *transcript.Usage) bool {
	return a.Output > b.Output || a.Output == b.Output && a.Total()+a.Reasoning > b.Total()+b.Reasoning
}

func (p *parser) openCall(c *conversation, r *record.Record) int32 {
	t := c.thread
	if c.Command != nil {
		c.startCommandTurn()
	}
	if c.Pull != nil {
		c.notePullRequestHead(string(r.Branch))
	}
	call := transcript.Call{
		Key: r.Message.Key, Time: r.Time, Flags: transcript.Unfinished,
	}
	if r.Message.Reusable {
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
		if sent.Link == r.Request && r.Request != 0 {
			c.Sent = sent.Time
		}
	}
	// The text of the call before stays the answer, even if this call uses a tool.
	c.Answering, c.Local = false, false
	setting := c.settingOf(r, c.TurnSkill)
	if steps := r.Message.Usage.Extra; len(steps) > 0 {
		c.foldIterations(steps, request{call: call, id: string(r.Message.ID), setting: setting, index: transcript.None})
	}
	return c.addCall(call, r.Message.ID, setting, r.Link)
}

// addCall adds a call whose first record has the link opening, or 0 if it has no record of its own.
func (c *conversation) addCall(call transcript.Call, id []byte, setting transcript.Setting, opening record.Link) int32 {
	if c.Role == roleTranscript || c.Role == roleLog && !c.thread.Subagent {
		c.Openings = keepLast(c.Openings, opening, rememberedCalls)
	}
	return c.thread.AddCall(call, id, setting)
}

// inheriting reports whether a forked subagent is still repeating its parent's call.
func (c *conversation) inheriting() bool {
	return c.thread.Subagent && c.thread.Forked && len(c.thread.Turns) == 0 && len(c.thread.Arrivals) == 0
}

// settingOf returns what was in force for a record, with skill standing in if the record names none.
// It reuses a recent setting where it can, which saves making seven strings for each line.
func (c *conversation) settingOf(r *record.Record, skill string) transcript.Setting {
	const lately = 8
	t, u := c.thread, &r.Message.Usage
	version := r.Version
	if version == nil {
		version = []byte(c.Version)
	}
	if len(r.Skill) > 0 {
		skill, c.TurnSkill = "", ""
	}
	for i := len(t.Settings) - 1; i >= max(0, len(t.Settings)-lately); i-- {
		if s := &t.Settings[i]; s.Model == string(r.Message.Model) && s.Effort == string(r.Effort) &&
			s.Tier == string(u.ChosenTier()) && s.Region == string(u.Region) && s.Branch == string(r.Branch) &&
			s.Version == string(version) && (skill == "" && s.Skill == string(r.Skill) || skill != "" && s.Skill == skill) {
			return *s
		}
	}
	return transcript.Setting{
		Model: string(r.Message.Model), Effort: string(r.Effort), Tier: string(u.ChosenTier()), Region: string(u.Region),
		Branch: string(r.Branch), Version: string(version), Skill: cmp.Or(skill, string(r.Skill)),
	}
}
