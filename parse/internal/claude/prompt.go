package claude

import (
	"bytes"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const (
	originHuman = "human"
	// originParent marks a further task that a subagent was sent.
	originParent = "coordinator"

	notificationTag = "<task-notification>"
	teammateTag     = "<teammate-message teammate_id="
	skillTag        = "<command-message>"
	interruptMark   = "[Request interrupted by user"
	caveatMark      = "Caveat: The messages below"
	imageMark       = "[image]"
	skillHeading    = "Base directory for this skill: "
)

// The labels of text that the client puts in the person's place.
const (
	labelCommand      = "local_command"
	labelShell        = "shell_escape"
	labelNotification = "task_notification"
	labelInterrupt    = "interrupt"
	labelTeammate     = "teammate"
	labelEditor       = "ide"
	labelReminder     = "reminder"
)

// clientLabel names text that the client wrote, by how it starts. It is "" for any other.
func clientLabel(s jsonl.String) string {
	switch {
	case s.IsZero() || !strings.ContainsRune(`<[\A`, rune(s.Raw[0])):
		return ""
	case s.HasPrefix("<command-name>") || s.HasPrefix("<local-command-"):
		return labelCommand
	case s.HasPrefix("<bash-"):
		return labelShell
	case s.HasPrefix(notificationTag):
		return labelNotification
	case s.HasPrefix(interruptMark):
		return labelInterrupt
	case s.HasPrefix(teammateTag) || s.HasPrefix("Another Claude session sent a message:\n"+teammateTag):
		return labelTeammate
	case s.HasPrefix("<ide_"):
		return labelEditor
	case s.HasPrefix("<system-reminder>"):
		return labelReminder
	}
	return ""
}

// accompanies tells the labels of text that is sent along with a prompt, in a block of its own.
func accompanies(label string) bool { return label == labelEditor || label == labelReminder }

// splitContext parts the context that an editor or the client put at the start of a text from what was typed.
func splitContext(s jsonl.String) (context, typed []byte) {
	text := s.Bytes()
	typed = text
	for bytes.HasPrefix(typed, []byte("<ide_")) || bytes.HasPrefix(typed, []byte("<system-reminder>")) {
		tag, _, _ := bytes.Cut(typed[1:], []byte(">"))
		_, rest, closed := bytes.Cut(typed, slices.Concat([]byte("</"), tag, []byte(">")))
		if !closed {
			break
		}
		typed = bytes.TrimLeft(rest, " \t\r\n")
	}
	return text[:len(text)-len(typed)], typed
}

// typedAfterContext returns the first text that is no context, the mark of an image, or nothing.
func (m *message) typedAfterContext() (typed []byte) {
	for i := range m.blocks {
		if b := &m.blocks[i]; b.kind == blockImage {
			typed = []byte(imageMark)
		} else if _, text := splitContext(b.text); b.kind == blockText && len(text) > 0 {
			return text
		}
	}
	return typed
}

// words returns the main text of a message, and the size of its texts and images.
func (m *message) words() (main jsonl.String, size int) {
	for i := range m.blocks {
		switch b := &m.blocks[i]; b.kind {
		case blockText:
			size += b.text.Size
			if main.IsZero() || accompanies(clientLabel(main)) && !accompanies(clientLabel(b.text)) {
				main = b.text
			}
		case blockImage:
			size += transcript.ImageBytes
		default:
		}
	}
	return main, size
}

func (p *parser) foldUser(c *conversation, r *record) {
	main, size := r.message.words()
	if c.Role == roleSideCalls {
		c.instruct(size)
		return
	}
	forkTask, hasResults := c.inheriting(), false
	for i := range r.message.blocks {
		if b := &r.message.blocks[i]; b.kind == blockToolResult {
			hasResults = true
			p.foldToolResult(c, r, b)
		}
	}
	c.Input, c.Reply.Followed = r.time, true
	switch label := clientLabel(main); {
	case hasResults && size == 0:
	case (forkTask || !hasResults) && c.isPrompt(r, label):
		p.foldPrompt(c, r, &r.message)
	case !c.repeats(r):
		p.foldInjected(c, r, main, piece{part: transcript.PartInjected, label: label, size: size})
	}
}

// isPrompt tells what a person typed or, in a subagent, a task that it was given.
func (c *conversation) isPrompt(r *record, label string) bool {
	switch {
	case c.thread.Subagent && string(r.origin) == originParent && !r.summary:
		return true
	case r.meta || r.summary:
		return false
	case r.event && !r.replay && !c.thread.Subagent:
		return false // a log echoes prompts only when asked to
	case string(r.origin) == originHuman:
		return true
	case len(r.origin) > 0 && (!c.thread.Subagent || string(r.origin) == "task-notification"):
		return false
	case c.thread.Subagent && (label == labelTeammate || accompanies(label)):
		return true
	}
	return label == "" || accompanies(label) && len(r.message.typedAfterContext()) > 0
}

func (p *parser) foldPrompt(c *conversation, r *record, m *message) {
	t := c.thread
	if c.Repeating = c.findTurn(r.key, c.mayRepeat(r)) != transcript.None; c.Repeating {
		return
	}
	if t.Subagent && c.working() {
		// A subagent takes up a further task without being stopped.
		c.setOutcome(transcript.OutcomeCompleted)
	}
	c.endTurn()
	point := c.forkPoint(r)
	c.rewind(point, t.Here(), c.Last)
	main, size := m.words()
	turn := transcript.Turn{Key: r.key, Start: r.time, End: r.time, At: t.Here(), Position: point}
	c.TypedSkill, c.TurnSkill = "", ""
	switch {
	case isCommand(main):
		typed := format.Excerpt(typedCommand(main.Bytes()), format.PromptLength)
		skill, _, _ := bytes.Cut(typed[1:], []byte(" "))
		turn.Prompt, c.TypedSkill = t.Texts.Add(typed), string(skill)
		if main.HasPrefix(skillTag) {
			c.TurnSkill = c.TypedSkill
		}
	case main.IsZero() && size > 0:
		turn.Prompt = t.Texts.Add([]byte(imageMark))
	case accompanies(clientLabel(main)):
		turn.Prompt = format.AddExcerpt(t, m.typedAfterContext(), format.PromptLength)
	default:
		turn.Prompt = p.excerptOf(t, main, format.PromptLength)
	}
	c.beginTurn(turn, main)

	for i := range m.blocks {
		if b := &m.blocks[i]; b.kind == blockText && accompanies(clientLabel(b.text)) {
			context, _ := splitContext(b.text)
			size -= len(context)
			c.arrive(piece{part: transcript.PartInjected, label: clientLabel(b.text), size: len(context)}, 0)
		}
	}
	c.arrive(piece{part: transcript.PartPrompts, size: size}, 0)
	if p.detail {
		c.displayPrompt(r, m)
	}
}

func (c *conversation) beginTurn(turn transcript.Turn, prompt jsonl.String) {
	t := c.thread
	warmup := false
	if t.Subagent && len(t.Turns) == 0 {
		t.Task = transcript.KeyOf(prompt.Bytes())
		if warmup = prompt.Is("Warmup"); warmup {
			t.Type = "warmup"
		}
	}
	// A warm-up that made no call was abandoned, and names a session that never was.
	t.Sidecar = t.Sidecar && warmup
	t.Turns = append(t.Turns, turn)
	c.Background, c.Local, c.Command = false, false, nil
	c.setOutcome(transcript.OutcomeOpen)
}

// foldQueued takes a message that came while the agent was at work. The model saw it in wording of
// the client's, which brings it to the rendered size.
func (p *parser) foldQueued(c *conversation, r *record, q *queuedPrompt, rendered int) {
	main, size := q.message.words()
	label := labelNotification
	if clientLabel(main) == labelTeammate {
		label = labelTeammate
	}
	if q.typed && clientLabel(main) != label {
		if c.working() && c.findTurn(r.key, c.mayRepeat(r)) == transcript.None {
			// The work goes on under the new prompt.
			c.setOutcome(transcript.OutcomeCompleted)
		}
		if p.foldPrompt(c, r, &q.message); !c.Repeating {
			c.startAfterLastTurn()
			c.arrive(piece{part: transcript.PartInjected, label: "queued_command", size: rendered - size}, 0)
		}
	} else if !c.repeats(r) {
		p.foldInjected(c, r, main, piece{part: transcript.PartInjected, label: label, size: max(size, rendered)})
	}
}

// startAfterLastTurn begins the current turn no earlier than the one before it ended. A queued message
// is stamped when it was typed, but the time that it waited was spent on the earlier prompt.
func (c *conversation) startAfterLastTurn() {
	if turns := c.thread.Turns; len(turns) > 1 {
		turn := c.turn()
		turn.Start = max(turn.Start, turns[len(turns)-2].End)
		turn.End = turn.Start
	}
}
