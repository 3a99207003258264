package opencode

import (
	"cmp"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A tool is one tool use and its result.
type tool struct {
	CallID  loggedID
	Kind    transcript.ToolKind
	Target  uint32
	Summary text
	Input   text
	Result  text
	Lines   int32
	// Extra is what the model is sent beside the result's text: images, or the wrapping of an error.
	Extra      int
	Start, End transcript.Time
	Flags      transcript.ToolFlags
	// Aborted is true when a person stopped the tool.
	Aborted bool
	// Child is the session of the subagent that the tool started, and Detached says that it ran on.
	Child    string
	Detached bool
	// Commit is the one that a command made. It is found at once, as the result's text may be dropped.
	Commit string

	// unread is the use as it was logged, and ended its end, until [tool.read] fills in the rest.
	unread *toolState
	ended  moment
}

// toolState is how a tool use stands, in any generation.
type toolState struct {
	Status   string          `json:"status"`
	Input    json.RawMessage `json:"input"`
	Metadata json.RawMessage `json:"metadata"`
	Error    *fault          `json:"error"`
	// Output, Attachments and Time are from 1.x.
	Output      string     `json:"output"`
	Attachments []struct{} `json:"attachments"`
	Time        struct {
		Start moment `json:"start"`
		End   moment `json:"end"`
	} `json:"time"`
	// Content is from 2.x. The preview engine sent Structured to the model when Content was empty.
	Content    []toolContent   `json:"content"`
	Structured json.RawMessage `json:"structured"`
}

type toolContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func newTool(callID, name string, state *toolState, start, end moment) *tool {
	return &tool{CallID: loggedID{Value: callID}, Kind: transcript.ToolKind{Name: name}, Start: start.time(), unread: state, ended: end}
}

// readTools completes the message's tool uses. What matters of a use depends on its bucket, which
// only the agent that wrote it can tell.
func (m *message) readTools(w *format.Writer) {
	for i := range m.Items {
		if use := m.Items[i].Tool; use != nil && use.unread != nil {
			use.read(w.BucketOf(use.Kind.Name))
		}
	}
}

func (t *tool) read(bucket transcript.Bucket) {
	if state := t.unread; state != nil {
		t.unread = nil
		t.setInput(state.Input, bucket)
		t.setResult(state, t.ended, bucket)
	}
}

func (t *tool) setInput(input json.RawMessage, bucket transcript.Bucket) {
	args := arguments.Read(input)
	t.Kind, t.Target = args.Describe(t.Kind.Name, bucket)
	t.Summary = textOf(args.Summary())
	t.Input = text{Size: format.Size(args.Size), body: string(input)}
}

// setResult takes in the tool's result, if it has one.
func (t *tool) setResult(state *toolState, end moment, bucket transcript.Bucket) {
	if bucket == transcript.BucketAgent {
		t.findChild(state.Metadata)
	}
	if state.Status != "completed" && state.Status != "error" {
		return
	}
	t.Flags, t.End, t.Extra = transcript.Answered, end.time(), len(state.Attachments)*transcript.ImageBytes
	result := state.Output
	if state.Status == "error" {
		result = t.fail(cmp.Or(state.Error, &fault{}))
	} else if t.completedBadly(state, bucket) {
		t.Flags |= transcript.Failed
	}
	var texts []string
	if result != "" {
		texts = append(texts, result)
	}
	for _, content := range state.Content {
		if content.Type == "text" {
			texts = append(texts, content.Text)
		} else {
			t.Extra += transcript.ImageBytes
		}
	}
	t.Result = textOf(strings.Join(texts, "\n"))
	_, t.Lines = format.Measure(t.Result.body)
	if bucket == transcript.BucketBash {
		if flags := build.CommitFlags([]byte(t.Summary.body)); flags != 0 {
			t.Commit = build.CommitIn([]byte(t.Result.body), flags)
		}
	}
	if len(texts) == 0 && t.Extra == 0 && len(state.Structured) > 0 {
		t.Result, t.Lines = text{Size: format.Size(arguments.Size(state.Structured)), body: string(state.Structured)}, 1
	}
}

// completedBadly tells the failures that opencode stores as completed: a call that it could not
// parse, which it hands to the tool "invalid", and a command that timed out or exited non-zero.
func (t *tool) completedBadly(state *toolState, bucket transcript.Bucket) bool {
	if bucket != transcript.BucketBash {
		return t.Kind.Name == "invalid"
	}
	return commandFailed(state.Metadata) || commandFailed(state.Structured)
}

func commandFailed(result json.RawMessage) bool {
	var command struct {
		Exit     float64 `json:"exit"`
		TimedOut isTrue  `json:"timeout"`
	}
	return len(result) > 0 && format.Unmarshal(result, &command) == nil && (command.Exit != 0 || bool(command.TimedOut))
}

// fail marks the tool use as failed, and returns its result.
func (t *tool) fail(f *fault) string {
	t.Flags, t.Aborted = t.Flags|transcript.Failed, f.aborted()
	if f.denied() {
		t.Flags |= transcript.Denied
	}
	// 1.x sends the bare message, and 2.x the whole error.
	if f.name != "" {
		t.Extra += len(`{"error":{"type":"","message":""},"content":[]}`) + len(f.name)
	}
	return f.message
}

func (t *tool) findChild(metadata json.RawMessage) {
	var child struct {
		V1         string `json:"sessionId"`
		V2         string `json:"sessionID"`
		Status     string `json:"status"`
		Background bool   `json:"background"`
	}
	if format.Unmarshal(metadata, &child) == nil && child.V1+child.V2 != "" {
		t.Child, t.Detached = max(child.V1, child.V2), child.Background || child.Status == "running"
	}
}

// childState is the state of the subagent as the parent last heard.
func (t *tool) childState() transcript.State {
	switch {
	case t.Aborted:
		return transcript.StateStopped
	case t.Flags&transcript.Failed != 0:
		return transcript.StateFailed
	case t.Flags&transcript.Answered == 0 || t.Detached:
		return transcript.StateRunning
	default:
		return transcript.StateFinished
	}
}
