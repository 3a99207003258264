package hook

import (
	"io"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/report"
)

// The events that the hook serves, as clients name them.
const (
	sessionStart     = "SessionStart"
	userPromptSubmit = "UserPromptSubmit"
	preToolUse       = "PreToolUse"
)

// An event is what a client tells its hook. Any of it may be missing.
type event struct {
	live.Caller
	Name live.Lenient[string] `json:"hook_event_name"`
	// Source says why a session starts.
	Source live.Lenient[string] `json:"source"`
	Prompt live.Lenient[string] `json:"prompt"`
	Model  live.Lenient[string] `json:"model"`
	// A client names the turn with one of TurnID and PromptID.
	TurnID   live.Lenient[string] `json:"turn_id"`
	PromptID live.Lenient[string] `json:"prompt_id"`
	// SubagentID is set where the event is that of a subagent of the session.
	SubagentID live.Lenient[string] `json:"agent_id"`
}

// A moment is a kind of event.
type moment int

const (
	otherMoment moment = iota
	onResume
	beforePrompt
	beforeTool
)

func (e *event) moment() moment {
	switch name := e.Name.Value; {
	case name == sessionStart && e.Source.Value == "resume":
		return onResume
	case name == userPromptSubmit:
		return beforePrompt
	case name == preToolUse:
		return beforeTool
	default:
		return otherMoment
	}
}

// A reply is what the hook tells the client. Its zero value is silence.
type reply struct {
	// Message and Reason are shown to the person, and never sent to the model.
	Message    string `json:"systemMessage,omitempty"`
	Decision   string `json:"decision,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Continue   *bool  `json:"continue,omitempty"`
	StopReason string `json:"stopReason,omitempty"`
}

// tell shows some notices, and lets the work go on.
func tell(notices ...string) reply { return reply{Message: signed(notices)} }

// block keeps a prompt from being sent.
func block(notices ...string) reply { return reply{Decision: "block", Reason: signed(notices)} }

// endTurn stops the work after the tool that is about to run. A client notes the reason for a stop in
// the conversation, and makes one up if there is none. So that is a mere label, and the rest is a message.
func endTurn(notices ...string) reply {
	return reply{Message: signed(notices), Continue: new(false), StopReason: "convo: over budget"}
}

// signed gives each notice a line that says who is speaking, and makes it safe for a terminal.
func signed(notices []string) string {
	lines := make([]string, len(notices))
	for i, notice := range notices {
		lines[i] = report.Text("convo: " + notice).String()
	}
	return strings.Join(lines, "\n")
}

// print writes the whole object at once. If the client has stopped listening, there is nobody to tell.
func (r reply) print(w io.Writer) {
	if r != (reply{}) {
		_ = json.NewEncoder(w).Encode(r)
	}
}
