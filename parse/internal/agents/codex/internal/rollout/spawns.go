package rollout

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// addSpawn records that a tool use asks for a subagent. Its result or an event names it later.
func (p *parser) addSpawn(r *record, tool int32) *transcript.Spawn {
	t := p.thread
	spawn := transcript.Spawn{Tool: tool, Turn: p.thread.TurnIndex(), Time: r.time}
	if tool != transcript.None {
		use := &t.Tools[tool]
		spawn.Description = use.Summary
		if bucket, _ := toolcall.Classify(t.Kinds[use.Kind]); bucket == transcript.BucketAgent {
			spawn.Type = t.Kinds[use.Kind].Subject
		}
	}
	t.Spawns = append(t.Spawns, spawn)
	return &t.Spawns[len(t.Spawns)-1]
}

// findSpawn returns the last spawn that matches, or nil. It looks only at recent ones, so that a thread
// with very many spawns does not take quadratic time.
func (p *parser) findSpawn(matches func(*transcript.Spawn) bool) *transcript.Spawn {
	const reach = 1024
	spawns := p.thread.Spawns
	for i := len(spawns) - 1; i >= max(0, len(spawns)-reach); i-- {
		if matches(&spawns[i]) {
			return &spawns[i]
		}
	}
	return nil
}

func (p *parser) spawnOfTool(tool int32) *transcript.Spawn {
	return p.findSpawn(func(s *transcript.Spawn) bool { return tool != transcript.None && s.Tool == tool })
}

func (p *parser) spawnOfThread(id string) *transcript.Spawn {
	return p.findSpawn(func(s *transcript.Spawn) bool { return id != "" && s.Thread == id })
}

// enterReview records the subagent of a /review, which no tool starts and the parent never names.
func (p *parser) enterReview(r *record) {
	p.Review = reviewEntered
	spawn := p.addSpawn(r, transcript.None)
	spawn.Type = "review"
	spawn.Description = p.thread.ExcerptJSON(r.body().Field("user_facing_hint").String(), format.SummaryLength)
}

// readSubagentResult updates the spawns from the result of a tool that starts subagents or waits for
// them.
func (p *parser) readSubagentResult(name string, tool int32, output jsonl.String) {
	switch {
	case name == toolcall.Spawn:
		spawn := p.spawnOfTool(tool)
		if spawn == nil {
			return
		}
		result := *jsonl.NewCursor(output.Bytes())
		if id := result.Field("agent_id").String(); !id.IsZero() {
			spawn.Thread, spawn.Started = id.String(), true
		}
		if path := result.Field("task_name").String(); !path.IsZero() {
			spawn.Task, spawn.Started = taskKey(p.thread.ID, path.String()), true
		}
		if !spawn.Started {
			p.thread.Tools[tool].Flags |= transcript.Failed
		}
	case toolcall.BucketOf(name) == transcript.BucketWait && output.HasPrefix(`{"status":`):
		c := jsonl.NewCursor(output.Bytes()).Field("status")
		for id := range c.Fields() {
			if spawn := p.spawnOfThread(string(id)); spawn != nil {
				spawn.State = stateOf(wire.Variant(c))
			}
		}
	}
}

// foldActivity handles the event that says that a subagent has started or ended.
func (p *parser) foldActivity(r *record) {
	body := r.body()
	id, kind := body.Field("agent_thread_id").String().String(), wire.Variant(body.Field("kind"))
	if kind == "started" {
		p.startSubagent(r, id)
	} else if spawn := p.spawnOfThread(id); spawn != nil && stateOf(kind) != transcript.StateUnknown {
		spawn.State = stateOf(kind)
	}
}

// foldCollaboration takes the event that restates a call to the first generation of subagent tools.
func (p *parser) foldCollaboration(r *record) {
	body := r.body()
	p.startSubagent(r, body.Field("new_thread_id").String().String())
	if body.Field("tool").String().Is(toolcall.Spawn) {
		c := body.Field("receiver_thread_ids")
		for range c.Items() {
			p.startSubagent(r, c.String().String())
		}
	}
}

func (p *parser) startSubagent(r *record, id string) {
	if id == "" || p.spawnOfThread(id) != nil {
		return
	}
	spawn := p.spawnOfTool(p.findTool(r.event.id))
	if spawn == nil || spawn.Thread != "" {
		spawn = p.addSpawn(r, p.runningScript())
	}
	spawn.Thread, spawn.Started = id, true
}

func stateOf(status string) transcript.State {
	switch status {
	case "running", "pending_init":
		return transcript.StateRunning
	case "completed":
		return transcript.StateFinished
	case "errored", "failed":
		return transcript.StateFailed
	case "interrupted", "shutdown":
		return transcript.StateStopped
	}
	return transcript.StateUnknown
}
