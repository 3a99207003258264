package cline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	dialect "github.com/convo/convo/parse/internal/dialects/cline"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A conversation turns one document, with what lies beside it, into a thread.
type conversation struct {
	*build.Builder
	document    *document
	src         format.Source
	messages    []message
	manifest    manifest
	hasManifest bool
	compaction  compaction
}

func (c *conversation) threads() []*transcript.Thread {
	c.Builder = build.New(c.src, c.describe())
	if !c.Subagent {
		c.Title = c.Excerpt(c.manifest.Metadata.Title, format.SummaryLength)
	}
	c.Arrive(transcript.PartSystem, "", len(c.document.SystemPrompt), transcript.Fixed)
	copied, compacted := c.copiedFromTask(), c.compactedAt()
	for i := range c.messages {
		if i == compacted {
			c.addCompaction()
		}
		if m := &c.messages[i]; i < copied {
			c.inherit(m)
		} else {
			c.add(m)
		}
	}
	if compacted == len(c.messages) {
		c.addCompaction()
	}
	if copied == 0 || c.Forked {
		return []*transcript.Thread{c.Thread}
	}
	return []*transcript.Thread{c.Thread, c.taskSum(&c.messages[copied-1])}
}

func (c *conversation) describe() *transcript.Thread {
	d, m := c.document, &c.manifest
	t := &transcript.Thread{Agent: name, ID: cmp.Or(d.SessionID, c.messages[0].ID), CWD: m.CWD}
	if t.Subagent = d.Agent == "subagent" || d.Agent == "teammate"; t.Subagent {
		// A subagent's id begins with its session's, which would make the two look alike when shortened.
		session, own, _ := strings.Cut(t.ID, "__")
		if t.Session = cmp.Or(d.Origin.Session, session); strings.HasPrefix(own, "agent_") {
			t.ID = own
		}
		if d.Agent == "teammate" {
			t.Type = d.Agent
		}
		return t
	}
	t.ForkedFrom, t.Forked = m.Metadata.Fork.From, m.Metadata.Fork.From != ""
	if m.Interactive != nil {
		t.Origin = map[bool]string{true: "interactive", false: "headless"}[*m.Interactive]
	}
	return t
}

// identify names a message alike in every fork. Its id alone has only eight random characters.
func (c *conversation) identify(m *message, list build.List) ([]byte, transcript.Key) {
	return c.UniqueKey(list, fmt.Appendf(nil, "%s/%s/%.0f", name, cmp.Or(m.ID, c.ID), m.Timestamp))
}

func (c *conversation) settingOf(m *message) transcript.Setting {
	return transcript.Setting{Model: m.Model.ID, Branch: c.manifest.Metadata.Git.Branch, Version: c.document.Origin.Version}
}

func (c *conversation) add(m *message) {
	at, answers := m.time(), false
	c.Touch(at)
	switch text, images := m.Content.Flatten(); {
	case m.Metadata.DisplayRole == "error":
		_, key := c.identify(m, build.Errors)
		c.Fail(transcript.APIError{Key: key, Time: at}, text)
	case m.Metadata.DisplayOnly:
	case m.Role == "assistant":
		c.addReply(m)
	default:
		answers = c.addResults(m)
		c.addText(m, text)
		c.Arrive(transcript.PartPrompts, "", images, 0)
	}
	c.Extend(at, answers)
}

// addText tells what a person typed, which the client wraps in a tag, from the client's own reminders.
func (c *conversation) addText(m *message, text string) {
	typed, isPrompt := unwrap(text)
	switch {
	case text == "":
	case strings.HasPrefix(text, "[SYSTEM]") || !isPrompt && !c.Subagent && len(c.Turns) > 0:
		c.Inject(m.time(), "reminder", text)
	default:
		_, key := c.identify(m, build.Turns)
		c.Prompt(key, m.time(), typed)
		c.Arrive(transcript.PartPrompts, "", len(text)-len(typed), 0)
		if c.Subagent && len(c.Turns) == 1 {
			c.Task = dialect.TaskKey(typed)
		}
	}
}

func unwrap(text string) (typed string, wrapped bool) {
	for _, tag := range [...]string{"user_input", "user_command"} {
		if _, rest, found := strings.Cut(text, "<"+tag); found {
			return dialect.Between(rest, ">", "</"+tag+">"), true
		}
	}
	return text, false
}

func (c *conversation) addReply(m *message) {
	at, call := m.time(), int32(transcript.None)
	if m.Metrics != nil {
		// Cline prices a call before it takes the reasoning tokens out of its output.
		paid := transcript.Call{Time: at, Usage: m.Metrics.usage(), Stated: format.Dollars(m.Metrics.Cost), Flags: transcript.StatesMore}
		id, _ := c.identify(m, build.Calls)
		call = c.AddCall(paid, id, c.settingOf(m))
	}
	answer, _ := m.Content.Flatten()
	done := true
	for i := range m.Content {
		switch b := &m.Content[i]; b.Type {
		case "text":
			c.Say(at, call, b.Text)
		case "thinking":
			c.Think(at, call, b.Text)
		case "tool_use":
			c.addTool(m, b, call)
			if done = b.Name == "submit_and_exit"; done && c.Turn() != nil {
				answer = cmp.Or(format.TextField(b.Input, "summary"), answer)
				c.Turn().Reply = c.Excerpt(answer, format.PromptLength)
			}
		}
	}
	if c.SetOutcome(transcript.OutcomeOpen); done {
		c.Conclude(answer)
	}
}

// compactedAt returns the index of the first message after the compaction, or -1 if there is none.
func (c *conversation) compactedAt() int {
	at := c.compaction.UpdatedAt.Time()
	switch {
	case len(c.compaction.Messages) == 0:
		return -1
	case c.compaction.Replaced > 0:
		return min(c.compaction.Replaced, len(c.messages))
	}
	first := len(c.messages)
	for first > 0 && at != 0 && c.messages[first-1].time() > at {
		first--
	}
	return first
}

// addCompaction adds the latest compaction. Cline keeps no earlier one, and logs no usage for any.
func (c *conversation) addCompaction() {
	var kept []string
	for i := range c.compaction.Messages {
		text, _ := c.compaction.Messages[i].Content.Flatten()
		kept = append(kept, text)
	}
	key := transcript.KeyOf(fmt.Appendf(nil, "%s/%s/compaction/%d", name, c.ID, len(c.Calls)))
	at := cmp.Or(c.compaction.UpdatedAt.Time(), c.End)
	c.Compact(transcript.Compaction{Key: key, Time: at, Keep: c.Here(), Place: transcript.PlaceLocal}, transcript.None, strings.Join(kept, "\n"))
}
