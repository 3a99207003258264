package pi

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// pi has no subagents of its own. Extensions run them, and list the runs in the details of a tool's
// result. A run has a session file, or else its messages are in the list. Either way the list may
// sum up its usage, which counts only as far as no call explains it.

// taskPrefix is what the extensions put before a task to make a subagent's prompt.
const taskPrefix = "Task: "

// details is what a tool keeps beside its result. Each tool has its own shape for it.
type details struct {
	runs []run
	// damaged is true if there is a list of results that could not be read as runs.
	damaged bool
}

// A run is one subagent's work on one task.
type run struct {
	Agent       string    `json:"agent"`
	Task        string    `json:"task"`
	ExitCode    int       `json:"exitCode"`
	StopReason  string    `json:"stopReason"`
	Model       string    `json:"model"`
	Usage       usage     `json:"usage"`
	SessionFile string    `json:"sessionFile"`
	Messages    []message `json:"messages"`
}

// UnmarshalJSON never fails, so that a shape which is not known here does not lose the tool's result.
func (d *details) UnmarshalJSON(data []byte) error {
	if !bytes.Contains(data, []byte(`"results"`)) {
		return nil
	}
	var listed struct {
		Results []run `json:"results"`
	}
	d.damaged = format.Unmarshal(data, &listed) != nil || slices.ContainsFunc(listed.Results, run.hasBadCounts)
	if !d.damaged {
		d.runs = slices.DeleteFunc(listed.Results, run.isEmpty)
	}
	return nil
}

func (r run) hasBadCounts() bool {
	return r.Usage.check() != nil || slices.ContainsFunc(r.Messages, func(m message) bool { return m.Usage.check() != nil })
}

// isEmpty tells a run that never began, and the results of other tools, such as a search's.
func (r run) isEmpty() bool {
	return r.Agent+r.Task == "" || r.SessionFile == "" && len(r.Messages) == 0 && r.Usage == usage{}
}

func (r *run) state() transcript.State {
	switch {
	case r.StopReason == "aborted":
		return transcript.StateStopped
	case r.ExitCode > 0 || r.StopReason == "error":
		return transcript.StateFailed
	case r.ExitCode < 0:
		return transcript.StateUnknown
	}
	return transcript.StateFinished
}

// addSubagents adds a spawn and a thread for each run in the result of a tool use.
func (p *parser) addSubagents(e *entry, tool int32) {
	runs, started := e.Message.Details.runs, e.time
	if tool != transcript.None {
		started = p.Tools[tool].Time
	}
	if len(runs) == 1 && runs[0].Usage == (usage{}) {
		runs[0].Usage = e.Message.Usage
	}
	for i := range runs {
		r := &runs[i]
		child := p.addSubagent(e, r, i, started)
		p.Spawns = append(p.Spawns, transcript.Spawn{
			Thread: child.ID, Tool: tool, Turn: p.TurnIndex(), Time: started, Type: r.Agent,
			Description: p.Excerpt(r.Task, format.SummaryLength), Started: true, State: r.state(),
		})
		// Spawns that share a tool use would be taken for copies of one.
		tool = transcript.None
	}
}

// addSubagent adds the thread of the run at a place in a tool's result.
func (p *parser) addSubagent(result *entry, r *run, place int, started transcript.Time) *transcript.Thread {
	id := shortHash(fmt.Sprint(result.key, place))
	if r.SessionFile != "" {
		_, id = placeOf(r.SessionFile)
	}
	child := &parser{writer: p.writer, src: p.src, out: p.out}
	child.open(&entry{ID: id, CWD: p.CWD, time: started})
	t := child.Thread
	t.Subagent, t.Session, t.Type = true, cmp.Or(p.Session, p.ID), r.Agent
	if r.SessionFile == "" && len(r.Messages) > 0 {
		child.addMessages(result, r.Messages)
	} else {
		child.addSummary(result, r)
	}
	child.markReverted()
	t.State = r.state()
	return t
}

// addMessages folds messages that have no entries of their own, as if they had.
func (p *parser) addMessages(result *entry, messages []message) {
	parent := ""
	for i := range messages {
		e := entry{Type: "message", ID: fmt.Sprint(p.ID, "/", i), ParentID: parent, Timestamp: result.Timestamp, Message: messages[i]}
		e.time, e.key = cmp.Or(e.Message.began(), result.time), transcript.KeyOf([]byte(e.loggedID()))
		// Only an entry's time would tell when a request ended.
		e.Message.DurationMS = cmp.Or(e.Message.DurationMS, new(-1.0))
		p.add(&e)
		parent = e.ID
	}
}

// addSummary makes the thread a log of the run: its task and the sum of its usage. It stands in for
// the subagent's own file, and adds nothing where that file is read too.
func (p *parser) addSummary(result *entry, r *run) {
	p.Log = true
	p.Touch(result.time)
	p.Turns = []transcript.Turn{{
		Key: transcript.KeyOf([]byte(p.ID)), Start: p.Start, End: p.End, Prompt: p.Excerpt(taskPrefix+r.Task, format.PromptLength),
	}}
	p.Tree.Turns, p.Tree.leaf().Turn = []branchTurn{{Above: transcript.None, Outcome: transcript.OutcomeCompleted}}, 0

	sum := transcript.ModelTotal{Usage: r.Usage.tokens(), Stated: format.Dollars(float64(r.Usage.Cost))}
	// The run names one model, but several may have answered in its file, so there the sum is over all.
	if r.SessionFile == "" {
		_, sum.Model, _ = strings.Cut(r.Model, "/")
		sum.Model = cmp.Or(sum.Model, r.Model)
	}
	if sum.Usage.Total() > 0 {
		p.Totals = []transcript.Total{{Time: result.time, Billed: true, Grain: transcript.GrainTurn, Models: []transcript.ModelTotal{sum}}}
	}
}

// sessionName matches the name of a session's file without its extension, and holds the session's id.
var sessionName = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d-]+Z_(.+)$`)

// placeOf reads the path of a session's file, which may be from another system. session is the id of
// the session in whose folder it lies, if any. name is what the file's parent can call it: its id, or,
// for a file such as run-0/session.jsonl, a hash of the part of the path that is the same in a copy.
func placeOf(file string) (session, name string) {
	steps := strings.Split(strings.ReplaceAll(file, `\`, "/"), "/")
	last := len(steps) - 1
	steps[last], _, _ = strings.Cut(steps[last], ".jsonl")
	from := slices.IndexFunc(steps[:last], sessionName.MatchString)
	if from >= 0 {
		session = sessionOf(steps[from])
	}
	if sessionName.MatchString(steps[last]) {
		return session, sessionOf(steps[last])
	}
	return session, shortHash(strings.Join(steps[max(0, from):], "/"))
}

func shortHash(text string) string { return fmt.Sprintf("%016x", transcript.KeyOf([]byte(text)).Hi) }

// linkJoinedSubagents finds subagents among files that were joined into one input, and so have lost
// their paths. A subagent's session begins while its run lasts, and with the run's task.
func linkJoinedSubagents(threads []*transcript.Thread) {
	prompt := func(t *transcript.Thread) string { return t.Texts.Get(t.Turns[0].Prompt) }
	sessions, linked := map[string][]*transcript.Thread{}, map[transcript.Key]bool{}
	for _, t := range threads {
		if linked[t.Task] = true; !t.Subagent && len(t.Turns) > 0 {
			sessions[prompt(t)] = append(sessions[prompt(t)], t)
		}
	}
	for _, summary := range threads {
		name := transcript.KeyOf([]byte(summary.ID))
		if !summary.Log || linked[name] {
			continue
		}
		for _, t := range sessions[prompt(summary)] {
			if !t.Subagent && t.ID != summary.Session && t.Start >= summary.Start && t.Start <= summary.End {
				t.Subagent, t.Session, t.Task, linked[name] = true, summary.Session, name, true
				break
			}
		}
	}
}
