package gemini

import (
	"bytes"
	"cmp"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// Content is the parts of a message. It may be logged as a list, as one part, or as a string.
type Content []Part

// A Part is a text, a thought, a request to run a tool, a tool's result, or an image.
type Part struct {
	Text     string
	Thought  bool
	Call     *FunctionCall
	Response *FunctionResponse
	Image    bool
}

// A FunctionCall is a model's request to run a tool.
type FunctionCall struct {
	ID, Name  string
	Arguments json.RawMessage
}

// A FunctionResponse is a tool's result as it was sent to the model.
type FunctionResponse struct {
	ID, Name, Text string
	Failed         bool
	images         int
}

// UnmarshalJSON takes what it knows from any JSON value. Extensions write parts too, so it never fails.
func (content *Content) UnmarshalJSON(data []byte) error {
	*content = readContent(jsonl.NewCursor(data))
	return nil
}

func readContent(c *jsonl.Cursor) (content Content) {
	if c.Peek() != jsonl.KindArray {
		return Content{readPart(c)}
	}
	for range c.Items() {
		content = append(content, readPart(c))
	}
	return content
}

func readPart(c *jsonl.Cursor) (part Part) {
	if c.Peek() != jsonl.KindObject {
		return Part{Text: c.String().String()}
	}
	for key := range c.Fields() {
		switch string(key) {
		case "text":
			part.Text = c.String().String()
		case "thought":
			part.Thought = c.Bool()
		case "functionCall":
			part.Call = readCall(c)
		case "functionResponse":
			part.Response = readResponse(c)
		case "inlineData", "fileData":
			part.Image = true
		}
	}
	return part
}

func readCall(c *jsonl.Cursor) *FunctionCall {
	var call FunctionCall
	for key := range c.Fields() {
		switch string(key) {
		case "id":
			call.ID = c.String().String()
		case "name":
			call.Name = c.String().String()
		case "args":
			call.Arguments = bytes.Clone(c.Raw())
		}
	}
	return &call
}

func readResponse(c *jsonl.Cursor) *FunctionResponse {
	var response FunctionResponse
	for key := range c.Fields() {
		switch string(key) {
		case "id":
			response.ID = c.String().String()
		case "name":
			response.Name = c.String().String()
		case "response":
			body := c.Raw()
			failure := format.TextField(body, "error")
			response.Text, response.Failed = cmp.Or(format.TextField(body, "output"), failure), failure != ""
			if response.Text == "" && !format.HasField(body, "output") {
				response.Text = string(body)
			}
		case "parts":
			for range c.Items() {
				response.images++
			}
		}
	}
	return &response
}

// Text joins the texts that are not thoughts.
func (content Content) Text() string {
	var texts []string
	for _, part := range content {
		if part.Text != "" && !part.Thought {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// ImageBytes is what the images weigh.
func (content Content) ImageBytes() (size int) {
	for _, part := range content {
		if part.Image {
			size += transcript.ImageBytes
		}
	}
	return size
}

// Result returns the response as the builder takes it.
func (r *FunctionResponse) Result(at transcript.Time) build.Result {
	return build.Result{
		Time: at, Name: r.Name, Text: r.Text, ImageBytes: r.images * transcript.ImageBytes,
		Failed: r.Failed || r.Name == "run_shell_command" && exitedWithError(r.Text),
	}
}

// The client ends a command's output with lines about its process. It leaves out an exit code of 0
// in newer releases, so a line that the command itself printed earlier must not be taken for one.
var errorExit = format.Pattern(`(?m)^Exit Code: -?[1-9]\d*(\n(Signal|Background PIDs|Process Group PGID): .*)*(\s*</untrusted_context>)?\s*\z`)

func exitedWithError(output string) bool {
	const trailer = 512
	return errorExit().MatchString(output[max(0, len(output)-trailer):])
}

// Invocation returns the request as the builder takes it, without a key.
func (call *FunctionCall) Invocation(at transcript.Time, bucket transcript.Bucket) *build.Invocation {
	args := arguments.Read(call.Arguments)
	if args.Path == "" {
		args.Path = format.TextField(call.Arguments, "absolute_path", "dir_path", "notebook_path")
	}
	if bucket == transcript.BucketAgent || bucket == transcript.BucketSkill {
		args.Subject = cmp.Or(format.TextField(call.Arguments, "agent_name", "skill"), args.Subject)
	}
	in := &build.Invocation{ID: call.ID, Name: call.Name, Time: at, Bucket: bucket, Arguments: args}
	if bucket == transcript.BucketAgent || bucket == transcript.BucketWeb {
		in.Summary = format.TextField(call.Arguments, "prompt", "request", "objective", "question")
	}
	if bucket == transcript.BucketAgent && args.Description == "" {
		in.Arguments.Description = in.Summary
	}
	return in
}
