package export

import (
	"bufio"
	"cmp"
	"io"
	"iter"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// Options say whose work an export is, and how much it tells.
type Options struct {
	// Stamp fills in what a thread's own stamp leaves out, so that exports can be merged into one
	// and keep their owners.
	Stamp transcript.Stamp
	// WithText adds the excerpts of prompts, titles, replies and commands, and working directories.
	WithText bool
	// Damage lists what could not be read in the sources. Its messages are written as they are.
	Damage []transcript.Problem
}

// Write streams the threads to w.
func Write(w io.Writer, threads iter.Seq[*transcript.Thread], opts Options) error {
	buffer := bufio.NewWriterSize(w, 256<<10)
	out := &writer{encoder: json.NewEncoder(buffer), stamp: opts.Stamp, withText: opts.WithText}
	put(out, &header{Type: headerType, Version: version, WithText: opts.WithText})
	for _, p := range opts.Damage {
		put(out, &warning{Type: "warning", Kind: p.Kind, Message: strings.TrimPrefix(p.Message, CarriedPrefix), Count: p.Count})
	}
	for t := range threads {
		out.Thread, out.number = t, out.number+1
		put(out, out.describe())
		// A record refers only to records of the types that are written before it.
		each(out, "turn", t.Turns, out.turn)
		each(out, "call", t.Calls, out.call)
		each(out, "tool", t.Tools, out.tool)
		each(out, "arrival", t.Arrivals, out.arrival)
		each(out, "compaction", t.Compactions, out.compaction)
		each(out, "rewind", t.Rewinds, out.rewind)
		each(out, "clearing", t.Clearings, out.clearing)
		each(out, "commit", t.Commits, out.commit)
		each(out, "launch", t.Launches, out.launch)
		each(out, "spawn", t.Spawns, out.spawn)
		each(out, "api_error", t.Errors, out.apiError)
		each(out, "total", t.Totals, out.total)
		each(out, "limit", t.Limits, out.limit)
		if out.err != nil {
			return out.err
		}
	}
	put(out, &end{Type: "end", Threads: out.number})
	return cmp.Or(out.err, buffer.Flush())
}

type writer struct {
	encoder  *json.Encoder
	err      error
	stamp    transcript.Stamp
	withText bool

	*transcript.Thread
	number int
}

func put[R any](w *writer, record *R) {
	if w.err == nil {
		w.err = w.encoder.Encode(record)
	}
}

func each[T, R any](w *writer, recordType string, facts []T, record func(place, *T) R) {
	var r R
	for n := range facts {
		r = record(place{Type: recordType, Thread: w.number, N: n}, &facts[n])
		put(w, &r)
	}
}

func (w *writer) text(ref transcript.Text) string {
	if !w.withText {
		return ""
	}
	return w.Texts.Get(ref)
}

// name leaves the folders out of a name that is a path, such as a local model's, unless text is wanted.
func (w *writer) name(name string) string {
	if w.withText {
		return name
	}
	return mask.WithoutFolders(name)
}

func (w *writer) describe() *thread {
	t := w.Thread
	r := &thread{
		Type: "thread", Thread: w.number, Agent: t.Agent, ID: t.ID, Project: t.Project(), Origin: t.Origin,
		User: cmp.Or(t.Stamp.User, w.stamp.User), Machine: cmp.Or(t.Stamp.Machine, w.stamp.Machine), Account: t.Stamp.Account, Tags: map[string]string{},
		Start: moment(t.Start), End: moment(t.End), State: t.State.String(), Window: t.Window,
		Subagent: t.Subagent, SubagentType: w.name(t.Type), Parent: t.Parent, Session: t.Session, SpawnedBy: keyText(t.SpawnedBy), Task: keyText(t.Task),
		Forked: t.Forked, ForkedFrom: t.ForkedFrom, BaseThread: t.Base.Thread, BaseCall: keyText(t.Base.Call), BasePosition: t.Base.Position,
		DrivesAgent: t.Drives.Agent, DrivesID: t.Drives.ID, Sidecar: t.Sidecar, Log: t.Log, Filtered: t.Filtered, Incomplete: t.Incomplete,
		Title: w.text(t.Title), Description: w.text(t.Description),
	}
	if len(t.Calls) == 0 && len(t.Settings) > 0 {
		r.Branch = t.Settings[len(t.Settings)-1].Branch
	}
	for _, tags := range [...][]transcript.Tag{w.stamp.Tags, t.Stamp.Tags} {
		for _, tag := range tags {
			r.Tags[tag.Name] = tag.Value
		}
	}
	for _, request := range t.PullRequests {
		r.PullRequests = append(r.PullRequests, pullRequest(request))
	}
	for _, a := range t.Approvals {
		r.Approvals = append(r.Approvals, approval{Tool: a.Tool, Denied: a.Denied, WaitedMS: millis(a.Waited)})
	}
	if w.withText {
		r.CWD, r.Named = t.CWD, t.Named
		for _, reply := range t.Replies {
			r.Replies = append(r.Replies, w.text(reply))
		}
	}
	return r
}

func (w *writer) turn(at place, t *transcript.Turn) turn {
	return turn{
		place: at, Key: keyText(t.Key), Root: keyText(t.Root), Start: moment(t.Start), End: moment(t.End), PausedMS: t.Paused,
		Position: t.Position, At: mark(t.At), Outcome: t.Outcome.String(), Prompt: w.text(t.Prompt), Reply: w.text(t.Reply),
	}
}

func (w *writer) call(at place, c *transcript.Call) call {
	inForce := setting(w.Settings[c.Setting])
	inForce.Model, inForce.Skill = w.name(inForce.Model), w.name(inForce.Skill)
	return call{
		place: at, identity: identityOf(w.IDs.Get(c.ID), c.Key), Time: moment(c.Time), Turn: reference(c.Turn),
		setting: inForce, Tokens: tokens(c.Usage), Searches: c.Searches, Stated: c.Stated,
		DurationMS: millis(c.Duration), ReplyBytes: c.ReplyBytes, Context: c.Context,
		Purpose: nameUnlessUsual(c.Purpose), Grain: nameUnlessUsual(c.Grain), Flags: flagNames(c.Flags, callFlags()),
		Miss: c.Miss.String(),
	}
}

func (w *writer) tool(at place, u *transcript.ToolUse) tool {
	kind := &w.Kinds[u.Kind]
	return tool{
		place: at, identity: identityOf(w.IDs.Get(u.ID), u.Key), Time: moment(u.Time), Turn: reference(u.Turn), Call: reference(u.Call),
		Name: kind.Name, Inner: kind.Inner, Program: kind.Program, Extension: kind.Extension, Subject: w.name(kind.Subject), Target: u.Target,
		DurationMS: millis(u.Duration), Bytes: u.Bytes, Lines: u.Lines, Flags: flagNames(u.Flags, toolFlags()), Summary: w.text(u.Summary),
		ArgumentBytes: u.ArgumentBytes,
	}
}

func (w *writer) arrival(at place, a *transcript.Arrival) arrival {
	r := arrival{place: at, Calls: a.Calls, Part: a.Part.String(), Bytes: a.Bytes, Flags: flagNames(a.Flags, arrivalFlags())}
	if a.Part == transcript.PartToolResults {
		r.Tool = reference(a.Ref)
	} else if a.Ref != transcript.None {
		r.Label = w.name(w.Labels[a.Ref])
	}
	return r
}

func (w *writer) compaction(at place, c *transcript.Compaction) compaction {
	r := compaction{
		place: at, Key: keyText(c.Key), Time: moment(c.Time), Turn: reference(c.Turn), At: mark(c.At), Keep: mark(c.Keep),
		Before: c.Before, Trigger: c.Trigger.String(),
	}
	if c.Place != transcript.PlaceUnknown {
		r.Remote = new(c.Place == transcript.PlaceRemote)
	}
	return r
}

func (w *writer) rewind(at place, r *transcript.Rewind) rewind {
	return rewind{place: at, At: mark(r.At), To: mark(r.To)}
}

func (w *writer) clearing(at place, c *transcript.Clearing) clearing {
	r := clearing{place: at, At: mark(c.At)}
	for _, key := range c.Tools {
		r.Tools = append(r.Tools, keyText(key))
	}
	return r
}

func (w *writer) spawn(at place, s *transcript.Spawn) spawn {
	return spawn{
		place: at, Subagent: s.Thread, SubagentType: w.name(s.Type), Task: keyText(s.Task), Time: moment(s.Time), Turn: reference(s.Turn),
		Tool: reference(s.Tool), Started: s.Started, Included: s.Included, State: s.State.String(), Description: w.text(s.Description),
	}
}

func (w *writer) apiError(at place, e *transcript.APIError) apiError {
	return apiError{place: at, Key: keyText(e.Key), Time: moment(e.Time), Turn: reference(e.Turn), Kind: e.Kind.String(), Retried: e.Retried}
}

func (w *writer) limit(at place, l *transcript.Limit) limit {
	return limit{
		place: at, Name: w.name(l.Name), Time: moment(l.Time), UsedPercent: l.UsedPercent, WindowMinutes: l.WindowMinutes, Resets: moment(l.Resets),
		Since: moment(l.Since), Plan: l.Plan, Model: l.Model, EveryCall: l.EveryCall,
	}
}

func (w *writer) total(at place, t *transcript.Total) total {
	r := total{
		place: at, Since: moment(t.Since), Time: moment(t.Time), Turn: reference(t.Turn), Calls: t.Calls,
		Billed: t.Billed, Grain: nameUnlessUsual(t.Grain), Subagents: t.Subagents, Models: []modelTotal{}, LastTurn: t.LastTurn,
	}
	for _, m := range t.Models {
		r.Models = append(r.Models, modelTotal{
			Model: w.name(m.Model), Tokens: tokens(m.Usage), Searches: m.Searches, Stated: m.Stated, Withheld: m.Withheld,
			Tier: m.Tier, Region: m.Region,
		})
	}
	return r
}
