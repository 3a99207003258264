package build

import (
	"cmp"
	"strconv"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Prompt begins a turn with what a person typed or, in a subagent, with the task that it was given.
func (b *Builder) Prompt(key transcript.Key, at transcript.Time, text string) {
	b.BeginTurn(transcript.Turn{Key: key, Start: at, Prompt: b.Excerpt(text, format.PromptLength)})
	b.Arrive(transcript.PartPrompts, "", len(text), 0)
	b.Note(at, transcript.MessagePrompt, "", text)
}

// Inject adds text that the client put into the prompt. label says what kind it is.
func (b *Builder) Inject(at transcript.Time, label, text string) {
	b.Arrive(transcript.PartInjected, label, len(text), 0)
	b.Note(at, transcript.MessageInjected, label, text)
}

// Say adds the text of a reply, which becomes the turn's reply. Here and below, call is
// [transcript.None] if the reply's usage was not logged.
func (b *Builder) Say(at transcript.Time, call int32, text string) {
	if turn := b.Turn(); turn != nil && text != "" {
		turn.Reply = b.Excerpt(text, format.PromptLength)
	}
	b.Remark(at, call, text)
}

// Remark is [Builder.Say] for text that is not to be kept as the turn's reply.
func (b *Builder) Remark(at transcript.Time, call int32, text string) {
	b.addToReply(call, len(text))
	b.Show(transcript.Message{Time: at, Kind: transcript.MessageText, Text: text, Call: call, Tool: transcript.None})
}

// Think adds the model's reasoning, whose text may be empty.
func (b *Builder) Think(at transcript.Time, call int32, text string) {
	if call != transcript.None {
		b.Calls[call].Flags |= transcript.Thought
	}
	b.Show(transcript.Message{Time: at, Kind: transcript.MessageThinking, Text: text, Call: call, Tool: transcript.None})
}

// addToReply counts bytes that later calls send again. Those of a call are known from the call itself.
func (b *Builder) addToReply(call int32, size int) {
	if call == transcript.None {
		b.Arrive(transcript.PartReplies, "", size, 0)
		return
	}
	b.Calls[call].ReplyBytes = format.Size(int(b.Calls[call].ReplyBytes) + size)
}

// An Invocation is a model's request to run a tool.
type Invocation struct {
	// Key may be left out if ID is unique among all sessions.
	Key      transcript.Key
	ID, Name string
	Time     transcript.Time
	// Bucket says which argument describes the use: the command, the file or the subagent's type.
	Bucket    transcript.Bucket
	Arguments arguments.Arguments
	// Summary is shown if no well-known argument says anything.
	Summary string
	// Inner is [transcript.ToolKind.Inner].
	Inner string
	Flags transcript.ToolFlags
}

// Invoke adds a tool use that a call asked for, and returns its index.
func (b *Builder) Invoke(call int32, in *Invocation) int32 {
	args := &in.Arguments
	kind, target := args.Describe(in.Name, in.Bucket)
	kind.Inner = in.Inner
	tool := b.AddTool(transcript.ToolUse{
		Key: in.Key, Time: in.Time, Summary: b.Excerpt(cmp.Or(args.Summary(), in.Summary), format.SummaryLength),
		Target: target, Kind: b.AddKind(kind), Call: call, ArgumentBytes: format.Size(args.Size), Flags: in.Flags,
	}, []byte(in.ID))
	b.addToReply(call, args.Size)
	if in.Bucket == transcript.BucketBash {
		b.Command(tool, []byte(args.Command))
	}
	if b.Shows(transcript.MessageToolCall) {
		b.Show(transcript.Message{Time: in.Time, Kind: transcript.MessageToolCall, Name: in.Name, Text: string(args.JSON), Call: call, Tool: tool})
	}
	return tool
}

// A Result is what a tool returned.
type Result struct {
	Time transcript.Time
	Text string
	// ImageBytes is what its images weigh, at [transcript.ImageBytes] each.
	ImageBytes int
	Duration   transcript.Elapsed
	// Failed is true for an error, and for a command that exited with any status but 0.
	Failed bool
	// Name is the tool's name, for a result whose use was not found.
	Name string
}

// Answer adds the result of a tool use. If that is [transcript.None], the result still enters the context.
func (b *Builder) Answer(tool int32, result Result) {
	if tool != transcript.None {
		use := &b.Tools[tool]
		use.Bytes, use.Lines = format.Measure(result.Text)
		use.Duration, use.Flags, result.Name = result.Duration, use.Flags|transcript.Answered, b.Kinds[use.Kind].Name
		if result.Failed {
			use.Flags |= transcript.Failed
		}
		if b.ExpectsCommit(tool) {
			b.FindCommit(tool, []byte(result.Text))
		}
	}
	b.ArriveResult(tool, len(result.Text)+result.ImageBytes)
	b.Show(transcript.Message{Time: result.Time, Kind: transcript.MessageToolResult, Name: result.Name, Text: result.Text, Call: transcript.None, Tool: tool})
}

// Compact adds a compaction with its summary, which call wrote. See [Builder.AddCompaction].
func (b *Builder) Compact(c transcript.Compaction, call int32, summary string) {
	b.AddCompaction(c)
	b.Arrive(transcript.PartSummary, "", len(summary), 0)
	b.Show(transcript.Message{Time: c.Time, Kind: transcript.MessageCompaction, Text: summary, Call: call, Tool: transcript.None})
}

// Fail adds a request that failed, and the turn fails with it unless it was retried. Without a kind,
// the failure gets the one that its message names.
func (b *Builder) Fail(failure transcript.APIError, message string) {
	if failure.Kind == transcript.ErrorUnknown {
		failure.Kind = format.ErrorOfMessage(message)
	}
	b.AddError(failure)
	if !failure.Retried {
		b.SetOutcome(transcript.OutcomeFailed)
	}
	b.Note(failure.Time, transcript.MessageError, failure.Kind.String(), message)
}

// Interrupt records that a person cut the latest turn off.
func (b *Builder) Interrupt(at transcript.Time) {
	b.SetOutcome(transcript.OutcomeInterrupted)
	b.Note(at, transcript.MessageInterrupt, "", "")
}

// SetTodos takes the agent's to-do list from the arguments of a tool that writes it whole:
// {"todos": [{"id", "content", "status"}]}. Cancelled entries are left out.
func (b *Builder) SetTodos(toolArguments []byte) {
	if !b.Showing() {
		return
	}
	var list struct {
		Todos []struct {
			ID      string `json:"id"`
			Content string `json:"content"`
			Status  string `json:"status"`
		} `json:"todos"`
	}
	if b.Tasks = nil; format.Unmarshal(toolArguments, &list) != nil {
		return
	}
	for i, todo := range list.Todos {
		if todo.Status != "cancelled" {
			b.Tasks = append(b.Tasks, transcript.Task{ID: cmp.Or(todo.ID, strconv.Itoa(i+1)), Subject: todo.Content, Status: todo.Status})
		}
	}
}
