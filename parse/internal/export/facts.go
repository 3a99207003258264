package export

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (d *thread) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *thread) addTo(r *reader) {
	t := &transcript.Thread{
		Agent: d.Agent, ID: d.ID, Repository: d.Project, CWD: d.CWD, Origin: d.Origin,
		Stamp: transcript.Stamp{User: d.User, Machine: d.Machine, Account: d.Account},
		Start: transcript.Time(d.Start), End: transcript.Time(d.End), State: valueNamed[transcript.State](d.State), Window: d.Window,
		Subagent: d.Subagent, Type: d.SubagentType, Parent: d.Parent, Session: d.Session, SpawnedBy: keyOfText(d.SpawnedBy), Task: keyOfText(d.Task),
		Forked: d.Forked, ForkedFrom: d.ForkedFrom, Base: transcript.Base{Thread: d.BaseThread, Call: keyOfText(d.BaseCall), Position: d.BasePosition},
		Drives:  transcript.Conversation{Agent: d.DrivesAgent, ID: d.DrivesID},
		Sidecar: d.Sidecar, Log: d.Log, Filtered: d.Filtered, Incomplete: d.Incomplete, Named: d.Named,
	}
	t.Title, t.Description = t.Texts.Add([]byte(d.Title)), t.Texts.Add([]byte(d.Description))
	if d.Branch != "" {
		t.AddSetting(transcript.Setting{Branch: d.Branch})
	}
	for _, reply := range d.Replies {
		t.Replies = append(t.Replies, t.Texts.Add([]byte(reply)))
	}
	for _, name := range slices.Sorted(maps.Keys(d.Tags)) {
		t.Stamp.Tags = append(t.Stamp.Tags, transcript.Tag{Name: name, Value: d.Tags[name]})
	}
	for _, request := range d.PullRequests {
		t.PullRequests = append(t.PullRequests, transcript.PullRequest(request))
	}
	for _, a := range d.Approvals {
		t.Approvals = append(t.Approvals, transcript.Approval{Tool: a.Tool, Denied: a.Denied, Waited: elapsed(a.WaitedMS)})
	}
	r.begin(t, d.Thread)
}

func (d *turn) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *turn) addTo(r *reader) {
	t := r.threadOf(d.place)
	insert(r, &t.Turns, d.place, transcript.Turn{
		Key: keyOfText(d.Key), Root: keyOfText(d.Root), Start: transcript.Time(d.Start), End: transcript.Time(d.End), Paused: max(0, d.PausedMS),
		Position: d.Position, At: d.At.value(), Outcome: valueNamed[transcript.Outcome](d.Outcome),
		Prompt: t.Texts.Add([]byte(d.Prompt)), Reply: t.Texts.Add([]byte(d.Reply)),
	}, func() transcript.Turn {
		return transcript.Turn{Start: transcript.Time(d.Start), Position: d.Position, At: d.At.value()}
	})
}

func (d *call) decode(record []byte) error {
	return cmp.Or(format.Unmarshal(record, d), checkSpend(d.Tokens, int64(d.Searches), d.Stated))
}

func (d *call) addTo(r *reader) {
	t := r.threadOf(d.place)
	c := transcript.Call{
		Key: d.key(), ID: t.IDs.Add([]byte(d.ID)), Time: transcript.Time(d.Time), Turn: indexInto(t.Turns, d.Turn),
		Setting: t.AddSetting(transcript.Setting(d.setting)), Usage: transcript.Usage(d.Tokens), Searches: d.Searches, Stated: d.Stated,
		Duration: elapsed(d.DurationMS), ReplyBytes: max(0, d.ReplyBytes), Purpose: valueNamed[transcript.Purpose](d.Purpose),
		Grain: valueNamed[transcript.Grain](d.Grain), Flags: flagsNamed[transcript.CallFlags](d.Flags, callFlags()),
		Miss: valueNamed[transcript.MissCause](d.Miss),
	}
	c.Context = int32(max(0, min(int64(d.Context), c.Usage.Prompt())))
	insert(r, &t.Calls, d.place, c, func() transcript.Call {
		return transcript.Call{Time: c.Time, Turn: c.Turn, Setting: c.Setting, Purpose: transcript.PurposeOther, Flags: transcript.Withheld}
	})
}

func (d *tool) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *tool) addTo(r *reader) {
	t := r.threadOf(d.place)
	insert(r, &t.Tools, d.place, transcript.ToolUse{
		Key: d.key(), ID: t.IDs.Add([]byte(d.ID)), Time: transcript.Time(d.Time), Turn: indexInto(t.Turns, d.Turn), Call: indexInto(t.Calls, d.Call),
		Kind:   t.AddKind(transcript.ToolKind{Name: d.Name, Inner: d.Inner, Program: d.Program, Extension: d.Extension, Subject: d.Subject}),
		Target: d.Target, Duration: elapsed(d.DurationMS), Bytes: max(0, d.Bytes), Lines: max(0, d.Lines), ArgumentBytes: max(0, d.ArgumentBytes),
		Flags: flagsNamed[transcript.ToolFlags](d.Flags, toolFlags()), Summary: t.Texts.Add([]byte(d.Summary)),
	}, func() transcript.ToolUse {
		return transcript.ToolUse{Kind: t.AddKind(transcript.ToolKind{}), Call: transcript.None, Turn: transcript.None, Flags: transcript.Inherited}
	})
}

func (d *arrival) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *arrival) addTo(r *reader) {
	t := r.threadOf(d.place)
	a := transcript.Arrival{
		Calls: max(0, d.Calls), Bytes: max(0, d.Bytes), Ref: t.AddLabel(d.Label), Part: valueNamed[transcript.Part](d.Part),
		Flags: flagsNamed[transcript.ArrivalFlags](d.Flags, arrivalFlags()),
	}
	if a.Part == transcript.PartToolResults {
		a.Ref = indexInto(t.Tools, d.Tool)
	}
	insert(r, &t.Arrivals, d.place, a, func() transcript.Arrival { return transcript.Arrival{Calls: a.Calls, Ref: transcript.None} })
}

func (d *compaction) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *compaction) addTo(r *reader) {
	t := r.threadOf(d.place)
	c := transcript.Compaction{
		Key: keyOfText(d.Key), Time: transcript.Time(d.Time), Turn: indexInto(t.Turns, d.Turn), At: d.At.value(), Keep: d.Keep.value(),
		Before: d.Before, Trigger: valueNamed[transcript.Trigger](d.Trigger),
	}
	if d.Remote != nil {
		c.Place = transcript.PlaceLocal
		if *d.Remote {
			c.Place = transcript.PlaceRemote
		}
	}
	t.Compactions = append(t.Compactions, c)
}

func (d *rewind) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *rewind) addTo(r *reader) {
	t := r.threadOf(d.place)
	t.Rewinds = append(t.Rewinds, transcript.Rewind{At: d.At.value(), To: d.To.value()})
}

func (d *clearing) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *clearing) addTo(r *reader) {
	t, c := r.threadOf(d.place), transcript.Clearing{At: d.At.value()}
	for _, key := range d.Tools {
		c.Tools = append(c.Tools, keyOfText(key))
	}
	t.Clearings = append(t.Clearings, c)
}

func (d *spawn) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *spawn) addTo(r *reader) {
	t := r.threadOf(d.place)
	t.Spawns = append(t.Spawns, transcript.Spawn{
		Thread: d.Subagent, Type: d.SubagentType, Task: keyOfText(d.Task), Time: transcript.Time(d.Time), Turn: indexInto(t.Turns, d.Turn),
		Tool: indexInto(t.Tools, d.Tool), Started: d.Started, Included: d.Included, State: valueNamed[transcript.State](d.State),
		Description: t.Texts.Add([]byte(d.Description)),
	})
}

func (d *apiError) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *apiError) addTo(r *reader) {
	t := r.threadOf(d.place)
	t.Errors = append(t.Errors, transcript.APIError{
		Key: keyOfText(d.Key), Time: transcript.Time(d.Time), Turn: indexInto(t.Turns, d.Turn),
		Kind: valueNamed[transcript.ErrorKind](d.Kind), Retried: d.Retried,
	})
}

func (d *limit) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *limit) addTo(r *reader) {
	t := r.threadOf(d.place)
	t.Limits = append(t.Limits, transcript.Limit{
		Name: d.Name, Time: transcript.Time(d.Time), UsedPercent: max(0, d.UsedPercent), WindowMinutes: max(0, d.WindowMinutes),
		Resets: transcript.Time(d.Resets), Since: transcript.Time(d.Since), Plan: d.Plan, Model: d.Model, EveryCall: d.EveryCall,
	})
}

func (d *total) decode(record []byte) error {
	err := format.Unmarshal(record, d)
	for _, m := range d.Models {
		err = cmp.Or(err, checkSpend(m.Tokens, m.Searches, m.Stated))
	}
	return err
}

func (d *total) addTo(r *reader) {
	t := r.threadOf(d.place)
	sum := transcript.Total{
		Since: transcript.Time(d.Since), Time: transcript.Time(d.Time), Turn: indexInto(t.Turns, d.Turn), Calls: max(0, d.Calls),
		Billed: d.Billed, Grain: valueNamed[transcript.Grain](d.Grain), Subagents: d.Subagents, LastTurn: max(0, d.LastTurn),
	}
	for _, m := range d.Models {
		sum.Models = append(sum.Models, transcript.ModelTotal{
			Model: m.Model, Usage: transcript.Usage(m.Tokens), Searches: m.Searches, Stated: m.Stated, Withheld: m.Withheld,
			Tier: m.Tier, Region: m.Region,
		})
	}
	t.Totals = append(t.Totals, sum)
}
