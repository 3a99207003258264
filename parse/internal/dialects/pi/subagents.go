package pi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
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
	// exitedBadly is true for a command whose exit code was not 0.
	exitedBadly bool
	// childKey names a subagent that the tool started and did not wait for.
	childKey string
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

	// ID, OutputPath and the rest are from agents that name their runs. The output lies beside the run's file.
	ID          word `json:"id"`
	OutputPath  word `json:"outputPath"`
	Description word `json:"description"`
	Aborted     bool `json:"aborted"`
}

// UnmarshalJSON never fails, so that a shape which is not known here does not lose the tool's result.
func (d *details) UnmarshalJSON(data []byte) error {
	d.read(jsonl.NewCursor(data))
	return nil
}

func (d *details) read(c *jsonl.Cursor) {
	for name := range c.Fields() {
		switch string(name) {
		case "results":
			d.readRuns(c.Raw())
		case "exitCode":
			d.exitedBadly = c.OptionalInt() != 0
		case "childSessionKey":
			d.childKey = c.String().String()
		case "result":
			// A tool that wraps another holds that one's whole result.
			inner := c.Field("details")
			d.exitedBadly = d.exitedBadly || inner.Field("exitCode").OptionalInt() != 0
			d.childKey = cmp.Or(d.childKey, inner.Field("childSessionKey").String().String())
		}
	}
}

func (d *details) readRuns(list []byte) {
	var runs []run
	d.damaged = format.Unmarshal(list, &runs) != nil || slices.ContainsFunc(runs, run.hasBadCounts)
	if !d.damaged {
		d.runs = slices.DeleteFunc(runs, run.isEmpty)
	}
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
	case r.StopReason == "aborted" || r.Aborted:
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
			Description: p.Excerpt(cmp.Or(string(r.Description), r.Task), format.SummaryLength), Started: true, State: r.state(),
		})
		// Spawns that share a tool use would be taken for copies of one.
		tool = transcript.None
	}
}

// addSubagent adds the thread of the run at a place in a tool's result.
func (p *parser) addSubagent(result *entry, r *run, place int, started transcript.Time) *transcript.Thread {
	id := cmp.Or(p.nameOfRun(result, r), shortHash(fmt.Sprint(result.key, place)))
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
	prompt, hasFile := taskPrefix+r.Task, r.SessionFile != "" || p.writer.NamesRuns
	if p.writer.NamesRuns {
		prompt = r.Task
	}
	if hasFile {
		p.Task = taskKey(prompt)
	}
	p.Turns = []transcript.Turn{{
		Key: transcript.KeyOf([]byte(p.ID)), Start: p.Start, End: p.End, Prompt: p.Excerpt(prompt, format.PromptLength),
	}}
	p.Tree.Turns, p.Tree.leaf().Turn = []branchTurn{{Above: transcript.None, Outcome: transcript.OutcomeCompleted}}, 0

	sum := transcript.ModelTotal{Usage: r.Usage.tokens(), Stated: format.Dollars(float64(r.Usage.Cost))}
	// The run names one model, but several may have answered in its file, so there the sum is over all.
	if !hasFile {
		_, sum.Model, _ = strings.Cut(r.Model, "/")
		sum.Model = cmp.Or(sum.Model, r.Model)
	}
	if sum.Usage.Total() > 0 {
		p.Totals = []transcript.Total{{Time: result.time, Billed: true, Grain: transcript.GrainTurn, Models: []transcript.ModelTotal{sum}}}
	}
}

// addKeyedSubagent adds a subagent that a tool's result names by a key, which its own file does not
// hold. An empty log under that name stands for it, and is joined to the file by an index or by its task.
func (p *parser) addKeyedSubagent(key string, tool int32) {
	task, requested := p.Requests[tool]
	if !requested || key == "" {
		return
	}
	p.AddSpawn(tool, transcript.Spawn{Thread: key, Started: true})
	log := &transcript.Thread{Agent: p.Agent, ID: key, Subagent: true, Log: true, Session: cmp.Or(p.Session, p.ID), Task: task}
	log.Touch(p.Tools[tool].Time)
	p.out.Threads = append(p.out.Threads, log)
}
