package index

import "github.com/convo/convo/parse/transcript"

// The order of the fields in this file is the stored format. A new field goes at the end of the
// function that codes its record, and none is ever moved or removed. The helpers usage and mark
// have no record of their own, so a new field of theirs goes at the end of each record that uses them.

func (c *coder) transcript(t *transcript.Transcript) {
	c.string(&t.Path)
	c.string(&t.Part)
	c.flag(&t.Gone)
	list(c, &t.Problems, (*coder).problem)
	list(c, &t.Threads, func(c *coder, thread **transcript.Thread) {
		if c.reading {
			*thread = new(transcript.Thread)
		}
		c.thread(*thread)
	})
}

func (c *coder) problem(p *transcript.Problem) {
	c.string(&p.Kind)
	c.string(&p.Message)
	number(c, &p.Line)
	number(c, &p.Count)
}

func (c *coder) thread(t *transcript.Thread) {
	c.lineage(t)
	c.description(t)
	table(c, &t.Calls, (*coder).call)
	table(c, &t.Tools, (*coder).toolUse)
	table(c, &t.Arrivals, (*coder).arrival)
	table(c, &t.Turns, (*coder).turn)
	list(c, &t.Compactions, (*coder).compaction)
	list(c, &t.Rewinds, (*coder).rewind)
	list(c, &t.Spawns, (*coder).spawn)
	list(c, &t.Errors, (*coder).apiError)
	list(c, &t.Totals, (*coder).total)
	list(c, &t.Approvals, (*coder).approval)
	list(c, &t.Settings, (*coder).setting)
	list(c, &t.Kinds, (*coder).toolKind)
	list(c, &t.Labels, (*coder).string)
	c.flag(&t.Filtered)
	list(c, &t.Clearings, (*coder).clearing)
	list(c, &t.Commits, (*coder).commit)
	list(c, &t.Launches, (*coder).launch)
}

// lineage and description are the first fields of a thread's record, and gain none.
func (c *coder) lineage(t *transcript.Thread) {
	c.string(&t.Agent)
	c.string(&t.ID)
	c.flag(&t.Subagent)
	c.string(&t.Parent)
	c.string(&t.Session)
	c.key(&t.SpawnedBy)
	c.key(&t.Task)
	c.flag(&t.Forked)
	c.string(&t.ForkedFrom)
	record(c, &t.Base, (*coder).base)
	record(c, &t.Drives, (*coder).conversation)
	c.flag(&t.Sidecar)
	c.flag(&t.Log)
}

func (c *coder) description(t *transcript.Thread) {
	number(c, &t.Start)
	number(c, &t.End)
	c.string(&t.Type)
	number(c, &t.Description)
	list(c, &t.Replies, number)
	number(c, &t.State)
	c.string(&t.Incomplete)
	number(c, &t.Title)
	c.flag(&t.Named)
	c.string(&t.CWD)
	c.string(&t.Repository)
	c.string(&t.Origin)
	number(c, &t.Window)
	list(c, &t.PullRequests, (*coder).pullRequest)
	list(c, &t.Limits, (*coder).limit)
	record(c, &t.Stamp, (*coder).stamp)
}

func (c *coder) base(b *transcript.Base) {
	c.string(&b.Thread)
	c.key(&b.Call)
	number(c, &b.Position)
}

func (c *coder) conversation(v *transcript.Conversation) {
	c.string(&v.Agent)
	c.string(&v.ID)
}

func (c *coder) pullRequest(p *transcript.PullRequest) {
	c.string(&p.Repository)
	number(c, &p.Number)
	c.string(&p.Branch)
	c.flag(&p.Head)
}

func (c *coder) limit(l *transcript.Limit) {
	c.string(&l.Name)
	number(c, &l.Time)
	c.float(&l.UsedPercent)
	number(c, &l.WindowMinutes)
	number(c, &l.Resets)
	number(c, &l.Since)
	c.flag(&l.EveryCall)
	c.string(&l.Plan)
	c.string(&l.Model)
}

func (c *coder) stamp(s *transcript.Stamp) {
	c.string(&s.User)
	c.string(&s.Machine)
	list(c, &s.Tags, func(c *coder, tag *transcript.Tag) {
		c.string(&tag.Name)
		c.string(&tag.Value)
	})
	c.string(&s.Account)
}

func (c *coder) usage(u *transcript.Usage) {
	number(c, &u.Input)
	number(c, &u.CacheRead)
	number(c, &u.CacheWrite5m)
	number(c, &u.CacheWrite1h)
	number(c, &u.Output)
	number(c, &u.Reasoning)
}

func (c *coder) mark(m *transcript.Mark) {
	number(c, &m.Calls)
	number(c, &m.Arrivals)
}

func (c *coder) call(v *transcript.Call) {
	c.key(&v.Key)
	number(c, &v.Time)
	c.usage(&v.Usage)
	number(c, &v.Stated)
	number(c, &v.ID)
	number(c, &v.Setting)
	number(c, &v.Turn)
	number(c, &v.Duration)
	number(c, &v.Searches)
	number(c, &v.ReplyBytes)
	number(c, &v.Context)
	number(c, &v.Purpose)
	number(c, &v.Grain)
	number(c, &v.Flags)
	number(c, &v.Miss)
}

func (c *coder) toolUse(v *transcript.ToolUse) {
	c.key(&v.Key)
	number(c, &v.Time)
	number(c, &v.ID)
	number(c, &v.Summary)
	number(c, &v.Target)
	number(c, &v.Kind)
	number(c, &v.Call)
	number(c, &v.Turn)
	number(c, &v.Duration)
	number(c, &v.Bytes)
	number(c, &v.Lines)
	number(c, &v.Flags)
	number(c, &v.ArgumentBytes)
}

func (c *coder) arrival(v *transcript.Arrival) {
	number(c, &v.Calls)
	number(c, &v.Bytes)
	number(c, &v.Ref)
	number(c, &v.Part)
	number(c, &v.Flags)
}

func (c *coder) turn(v *transcript.Turn) {
	c.key(&v.Key)
	c.key(&v.Root)
	number(c, &v.Start)
	number(c, &v.End)
	number(c, &v.Paused)
	number(c, &v.Position)
	c.mark(&v.At)
	number(c, &v.Prompt)
	number(c, &v.Reply)
	number(c, &v.Outcome)
}

func (c *coder) compaction(v *transcript.Compaction) {
	c.key(&v.Key)
	number(c, &v.Time)
	c.mark(&v.At)
	c.mark(&v.Keep)
	number(c, &v.Before)
	number(c, &v.Turn)
	number(c, &v.Trigger)
	number(c, &v.Place)
}

func (c *coder) rewind(v *transcript.Rewind) {
	c.mark(&v.At)
	c.mark(&v.To)
}

func (c *coder) clearing(v *transcript.Clearing) {
	c.mark(&v.At)
	list(c, &v.Tools, (*coder).key)
}

func (c *coder) commit(v *transcript.Commit) {
	number(c, &v.Tool)
	c.string(&v.SHA)
}

func (c *coder) launch(v *transcript.Launch) {
	number(c, &v.Tool)
	c.string(&v.Agent)
	c.flag(&v.Detached)
	number(c, &v.Ended)
}

func (c *coder) spawn(v *transcript.Spawn) {
	c.string(&v.Thread)
	c.key(&v.Task)
	number(c, &v.Tool)
	number(c, &v.Turn)
	number(c, &v.Time)
	c.string(&v.Type)
	number(c, &v.Description)
	c.flag(&v.Started)
	number(c, &v.State)
	c.flag(&v.Included)
}

func (c *coder) apiError(v *transcript.APIError) {
	c.key(&v.Key)
	number(c, &v.Time)
	number(c, &v.Turn)
	number(c, &v.Kind)
	c.flag(&v.Retried)
}

func (c *coder) total(v *transcript.Total) {
	number(c, &v.Since)
	number(c, &v.Time)
	number(c, &v.Calls)
	number(c, &v.Turn)
	c.flag(&v.Billed)
	number(c, &v.Grain)
	c.flag(&v.Subagents)
	list(c, &v.Models, (*coder).modelTotal)
	number(c, &v.LastTurn)
}

func (c *coder) modelTotal(v *transcript.ModelTotal) {
	c.string(&v.Model)
	c.usage(&v.Usage)
	number(c, &v.Searches)
	number(c, &v.Stated)
	c.flag(&v.Withheld)
	c.string(&v.Tier)
	c.string(&v.Region)
}

func (c *coder) approval(v *transcript.Approval) {
	c.string(&v.Tool)
	c.flag(&v.Denied)
	number(c, &v.Waited)
}

func (c *coder) setting(v *transcript.Setting) {
	c.string(&v.Model)
	c.string(&v.Effort)
	c.string(&v.Tier)
	c.string(&v.Region)
	c.string(&v.Branch)
	c.string(&v.Version)
	c.string(&v.Skill)
}

func (c *coder) toolKind(v *transcript.ToolKind) {
	c.string(&v.Name)
	c.string(&v.Inner)
	c.string(&v.Program)
	c.string(&v.Extension)
	c.string(&v.Subject)
}
