package pi

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// user adds a user message: a prompt, a subagent's task, or what a schedule or another agent sent.
func (p *parser) user(e *entry) {
	m := &e.Message
	prompt := p.writer.ReadPrompt(m.Content.text())
	// A subagent that was given its parent's context begins with copies of the parent's prompts.
	if own := e.time >= p.Created; own && p.Task.IsZero() && (prompt.IsTask || strings.HasPrefix(prompt.Text, taskPrefix)) {
		p.Subagent, p.Task = p.Subagent || prompt.IsTask, taskKey(prompt.Text)
	}
	hasProvenance := len(m.Provenance) > 0 && string(m.Provenance) != "null"
	isTask := prompt.IsTask || p.Subagent && !p.isWorking()
	switch {
	case prompt.Schedule != "":
		p.abandonTurn()
		p.inject(e, prompt.Schedule, m.Content)
		p.wake()
	case (hasProvenance || m.Attribution == "agent") && !isTask:
		p.inject(e, "notice", m.Content)
		p.wake()
	default:
		p.prompt(e, prompt.Text)
	}
}

func (p *parser) isWorking() bool {
	last := p.TurnIndex()
	return last != transcript.None && p.Tree.Turns[last].Outcome == transcript.OutcomeOpen
}

// abandonTurn leaves the outcome of an open turn unknown. A prompt may steer a run that is under way,
// so the turn before it need not have been cut off.
func (p *parser) abandonTurn() {
	if p.isWorking() {
		p.conclude(transcript.OutcomeUnknown)
	}
}

// wake makes what follows background work, unless a turn is under way.
func (p *parser) wake() {
	if !p.isWorking() {
		p.Background, p.Failed = true, false
	}
}

// extend counts time as a part of the latest turn. Background work comes after its end.
func (p *parser) extend(at transcript.Time, toolRunning bool) {
	if !p.Background {
		p.Extend(at, toolRunning)
	}
}

// prompt begins a turn. shown is the message's text as a person would recognise it.
func (p *parser) prompt(e *entry, shown string) {
	p.abandonTurn()
	whole := e.Message.Content.text()
	skill, typed := cutSkill(whole)
	if skill != "" {
		shown = strings.TrimSpace("/" + skill + " " + typed)
	}
	p.AddTurn(transcript.Turn{Key: e.key, Start: e.time, Prompt: p.Excerpt(cmp.Or(shown, whole), format.PromptLength)})
	if p.Subagent && p.Description == 0 {
		p.Description = p.Excerpt(strings.TrimPrefix(shown, taskPrefix), format.SummaryLength)
	}
	p.Tree.Turns = append(p.Tree.Turns, branchTurn{Above: p.at.Turn, Outcome: transcript.OutcomeOpen})
	p.at.Turn, p.Skill, p.Failed, p.Background = p.TurnIndex(), skill, false, false

	p.Note(e.time, transcript.MessagePrompt, "", cmp.Or(shown, whole))
	if skill != "" {
		body := whole[:len(whole)-len(typed)]
		p.Arrive(transcript.PartSkills, skill, len(body), 0)
		p.Note(e.time, transcript.MessageInjected, skill, body)
	}
	p.Arrive(transcript.PartPrompts, "", len(typed)+e.Message.Content.imageBytes(), 0)
}

// cutSkill undoes the expansion of a typed skill into its whole text.
func cutSkill(prompt string) (skill, typed string) {
	rest, opens := strings.CutPrefix(prompt, `<skill name="`)
	skill, rest, named := strings.Cut(rest, `" location="`)
	_, typed, closes := strings.Cut(rest, "\n</skill>")
	if !opens || !named || !closes {
		return "", prompt
	}
	return skill, strings.TrimLeft(typed, "\n")
}

func (p *parser) inject(e *entry, source string, injected content) {
	text := injected.text()
	p.Arrive(transcript.PartInjected, source, len(text)+injected.imageBytes(), 0)
	p.Note(e.time, transcript.MessageInjected, source, text)
}
