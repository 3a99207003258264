package opencode

import (
	"cmp"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func bucketOf(tool string) transcript.Bucket {
	switch tool {
	case "bash", "shell":
		return transcript.BucketBash
	case "read":
		return transcript.BucketRead
	case "edit", "multiedit", "write", "patch", "apply_patch":
		return transcript.BucketEdit
	case "grep", "glob", "list", "lsp", "lsp_diagnostics", "lsp_hover":
		return transcript.BucketSearch
	case "webfetch", "websearch", "codesearch":
		return transcript.BucketWeb
	case "todowrite", "todoread":
		return transcript.BucketTask
	case "skill":
		return transcript.BucketSkill
	case "task", "subagent":
		return transcript.BucketAgent
	case "plan_enter", "plan_exit":
		return transcript.BucketOther
	}
	// An MCP tool is named server_tool, and nothing else marks it.
	if strings.IndexByte(tool, '_') > 0 {
		return transcript.BucketMCP
	}
	return transcript.BucketOther
}

func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := bucketOf(kind.Name)
	if bucket == transcript.BucketMCP {
		server, _, _ := strings.Cut(kind.Name, "_")
		return bucket, server
	}
	return bucket, arguments.Label(kind, bucket)
}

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
	t := &tool{CallID: loggedID{Value: callID}, Kind: transcript.ToolKind{Name: name}, Start: start.time()}
	t.invoke(state.Input)
	t.settle(state, end)
	return t
}

func (t *tool) invoke(input json.RawMessage) {
	args := arguments.Read(input)
	t.Kind, t.Target = args.Describe(t.Kind.Name, bucketOf(t.Kind.Name))
	t.Summary = textOf(args.Summary())
	t.Input = text{Size: format.Size(args.Size), body: string(input)}
}

// settle takes in the tool's result, if it has one.
func (t *tool) settle(state *toolState, end moment) {
	if bucketOf(t.Kind.Name) == transcript.BucketAgent {
		t.findChild(state.Metadata)
	}
	if state.Status != "completed" && state.Status != "error" {
		return
	}
	t.Flags, t.End, t.Extra = transcript.Answered, end.time(), len(state.Attachments)*transcript.ImageBytes
	result := state.Output
	if state.Status == "error" {
		result = t.fail(cmp.Or(state.Error, &fault{}))
	} else if t.completedBadly(state) {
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
	if len(texts) == 0 && t.Extra == 0 && len(state.Structured) > 0 {
		t.Result, t.Lines = text{Size: format.Size(arguments.Size(state.Structured)), body: string(state.Structured)}, 1
	}
}

// completedBadly tells the failures that opencode stores as completed: a call that it could not
// parse, which it hands to the tool "invalid", and a command that timed out or exited non-zero.
func (t *tool) completedBadly(state *toolState) bool {
	if bucketOf(t.Kind.Name) != transcript.BucketBash {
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
