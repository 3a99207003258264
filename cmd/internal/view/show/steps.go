package show

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"github.com/convo/convo/analyze/narrative"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// stepIndent is the width of a step's time and the gap after it.
const stepIndent = len(time.TimeOnly) + 2

// A shownStep has as much of its text as is shown.
type shownStep struct {
	narrative.Step
	clipped bool
}

func (s *Story) shown(step *narrative.Step) shownStep {
	shown := shownStep{Step: *step}
	if !s.Full {
		shown.Text, shown.clipped = clip(step.Text, roomFor(step.Kind))
	}
	return shown
}

// Shorten keeps of a text only what is needed to show it, and to see that it was clipped.
func (s *Story) Shorten(m transcript.Message) string {
	end := roomFor(m.Kind.String()).end(m.Text)
	if s.Full || strings.TrimSpace(m.Text[end:]) == "" {
		return m.Text
	}
	return m.Text[:end] + "\n" + ellipsis
}

const ellipsis = "…"

// textRoom is how much of a text is shown.
type textRoom struct{ runes, lines int }

// roomFor gives prompts and replies more room than thinking and tool calls.
func roomFor(kind string) textRoom {
	if kind == "prompt" || kind == "text" {
		return textRoom{runes: 1000, lines: 12}
	}
	return textRoom{runes: 300, lines: 4}
}

// end returns where in a text the room runs out.
func (room textRoom) end(text string) int {
	for at, r := range text {
		if r == '\n' {
			room.lines--
		}
		if room.runes--; room.runes < 0 || room.lines == 0 {
			return at
		}
	}
	return len(text)
}

// clip cuts a text to its room, and reports whether more than white space was lost.
func clip(text string, room textRoom) (string, bool) {
	end := room.end(text)
	if strings.TrimSpace(text[end:]) == "" {
		return text[:end], false
	}
	return strings.TrimRightFunc(text[:end], unicode.IsSpace) + ellipsis, true
}

func stepColumns() []report.Column[shownStep] {
	type row = shownStep
	return []report.Column[row]{
		{Name: "turn", Cell: func(s *row) report.Cell { return report.Int(s.Turn) }},
		{Name: "time", Cell: func(s *row) report.Cell { return report.Time(s.Time) }},
		{Name: "role", Cell: func(s *row) report.Cell { return report.Text(s.Role) }},
		{Name: "kind", Cell: func(s *row) report.Cell { return report.Text(s.Kind) }},
		{Name: "name", Cell: func(s *row) report.Cell { return report.Text(s.Name) }},
		{Name: "text", Cell: func(s *row) report.Cell { return report.Text(s.Text) }},
		{Name: "call", Cell: func(s *row) report.Cell { return report.Text(s.Call) }},
		{Name: view.CostField, Cell: stepCost},
		{Name: "duration_ms", Cell: func(s *row) report.Cell { return report.Elapsed(s.Duration) }},
		{Name: "failed", Cell: func(s *row) report.Cell { return report.Bool(s.Failed) }},
		{Name: "subagent", Cell: func(s *row) report.Cell { return report.Text(s.Subagent) }},
		{Name: "bytes", Cell: func(s *row) report.Cell { return view.Quantity(s.Bytes) }},
		{Name: "clipped", Cell: func(s *row) report.Cell { return report.Bool(s.clipped) }},
	}
}

func stepCost(s *shownStep) report.Cell {
	if s.Spend == nil {
		return report.FineMoney(0).If(false)
	}
	return view.CostAs(report.FineMoney, s.Spend)
}

// stepBlocks lays steps out for people, and reports whether it clipped any.
func stepBlocks(r *view.Request, s *Story, steps []narrative.Step) (blocks []report.Block, clipped bool) {
	for i := range steps {
		step := s.shown(&steps[i])
		name, nameTone, textTone := stepLook(&step.Step)
		line := []report.Cell{report.Text(clock(r, step.Time) + "  ").In(report.Faint), report.Text(name).In(nameTone)}
		for _, fact := range stepFacts(r, &step) {
			line = append(line, view.Dot(), fact)
		}
		blocks = append(blocks, report.Line(line...).Hanging(stepIndent))
		if strings.TrimSpace(step.Text) != "" {
			blocks = append(blocks, report.Quote(step.Text, textTone, stepIndent))
		}
		clipped = clipped || step.clipped
	}
	return blocks, clipped
}

func clock(r *view.Request, at transcript.Time) string {
	if at == 0 {
		return "--:--:--"
	}
	return time.UnixMilli(int64(at)).In(r.Zone).Format(time.TimeOnly)
}

// stepLook returns what a step is called, and the tones of that and of its text.
func stepLook(s *narrative.Step) (name string, nameTone, textTone report.Tone) {
	named := func(kind string) string { return strings.TrimSpace(kind + " " + s.Name) }
	switch s.Kind {
	case "prompt":
		return "Prompt", report.Strong, report.Plain
	case "text":
		return "Reply", report.Strong, report.Plain
	case "thinking":
		return "Thinking", report.Faint, report.Faint
	case "tool_call":
		return "→ " + cmp.Or(s.Name, "tool"), report.Accent, report.Plain
	case "tool_result":
		return "← " + cmp.Or(s.Name, "tool"), report.Faint, report.Faint
	case "subagent":
		return named("Subagent"), report.Accent, report.Plain
	case "error":
		return named("API error"), report.Bad, report.Plain
	case "interrupt":
		return "Interrupted", report.Caution, report.Faint
	case "compaction":
		return named("Compaction"), report.Caution, report.Faint
	case "call":
		return "Call (" + s.Name + ")", report.Plain, report.Faint
	default:
		return named("Injected"), report.Faint, report.Faint
	}
}

func stepFacts(r *view.Request, s *shownStep) []report.Cell {
	var facts []report.Cell
	// A result's figures are on the line of its call.
	if s.Kind != "tool_result" {
		if _, known := s.Duration.Millis(); known {
			facts = append(facts, report.Elapsed(s.Duration))
		}
		if s.Bytes != nil {
			facts = append(facts, report.Text(view.Counted(int(*s.Bytes), "byte")))
		}
		if s.Subagent != "" {
			facts = append(facts, r.IDs.Cell(s.Subagent))
		}
	}
	if s.Failed && s.Kind != "error" {
		facts = append(facts, report.Text("failed").In(report.Bad))
	}
	if s.Spend != nil {
		facts = append(facts, stepCost(s).In(report.Good))
	}
	return facts
}
