package kimi

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func isOlderWire(p format.Probe) bool {
	c := jsonl.NewCursor(p.Record)
	switch string(c.Field("message", "type").Word()) {
	case "TurnBegin", "StepBegin", "StatusUpdate":
		return format.HasField(p.Record, "timestamp") && c.Field("message", "payload").Peek() == jsonl.KindObject
	}
	return false
}

// An olderRecord is a line of the Kimi CLI's wire.jsonl.
type olderRecord struct {
	// Timestamp is in seconds.
	Timestamp float64  `json:"timestamp"`
	Message   envelope `json:"message"`

	// subagent is set for the event of a subagent, which its parent's file wraps. spawnedBy is the tool use that started it.
	subagent, spawnedBy string
	payload             olderPayload
}

type envelope struct {
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
}

type olderPayload struct {
	Input     content `json:"user_input"`
	MessageID string  `json:"message_id"`
	Usage     *struct {
		Input      int64 `json:"input_other"`
		Output     int64 `json:"output"`
		CacheRead  int64 `json:"input_cache_read"`
		CacheWrite int64 `json:"input_cache_creation"`
	} `json:"token_usage"`
	ID       string `json:"id"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	ToolCallID string `json:"tool_call_id"`
	Result     struct {
		IsError bool    `json:"is_error"`
		Output  content `json:"output"`
		Message string  `json:"message"`
	} `json:"return_value"`
}

// An olderParser reads the Kimi CLI's events. A call's usage comes after its reply, so the call is
// added when the reply begins, and is unfinished until then.
type olderParser struct {
	threads *build.Threads
	tools   arguments.Buckets
	// session is the ID that the path gives or, failing that, the time of the first event.
	session string
}

func olderRecords(tools arguments.Buckets) format.Records {
	return format.Parse[olderRecord](func(src format.Source, out *transcript.Transcript, _ []byte) (format.Parser[olderRecord], error) {
		p := &olderParser{threads: build.NewThreads(src, out, agentName), tools: tools}
		if len(out.Threads) > 0 {
			p.session = out.Threads[0].ID
		} else if strings.HasPrefix(path.Base(src.Path), "wire.jsonl") {
			p.session = path.Base(path.Dir(src.Path))
		}
		return p, nil
	})
}

// Save implements [format.Parser]. The threads hold all that is needed to carry on.
func (*olderParser) Save() ([]byte, error) { return []byte{}, nil }

// Decode implements [format.Parser].
func (*olderParser) Decode(c *jsonl.Cursor, r *olderRecord) error {
	if err := format.Decode(c, r); err != nil {
		return err
	}
	if r.Timestamp != 0 && r.time() == 0 {
		c.NoteBadTime()
	}
	if wrapper := r.Message.Payload; r.Message.Type == "SubagentEvent" {
		r.spawnedBy = cmp.Or(format.TextField(wrapper, "parent_tool_call_id"), format.TextField(wrapper, "task_tool_call_id"))
		r.subagent, r.Message = cmp.Or(format.TextField(wrapper, "agent_id"), r.spawnedBy), envelope{}
		if err := format.Unmarshal(jsonl.NewCursor(wrapper).Field("event").Raw(), &r.Message); err != nil {
			return err
		}
	}
	switch r.Message.Type {
	case "TurnBegin", "StatusUpdate", "ToolCall", "ToolResult":
		if err := format.Unmarshal(r.Message.Payload, &r.payload); err != nil {
			return err
		}
	case "ContentPart":
		return r.payload.Input.UnmarshalJSON(r.Message.Payload)
	}
	if u := r.payload.Usage; u != nil {
		tokens := usage(*u).tokens()
		return format.CheckUsage(&tokens)
	}
	return nil
}

func (r *olderRecord) time() transcript.Time { return format.TimeOfMillis(r.Timestamp * 1000) }

// id names an event by its time, which has microseconds and which a fork's copy keeps.
func (r *olderRecord) id() []byte { return fmt.Appendf(nil, "%s-%.6f", r.Message.Type, r.Timestamp) }

// Fold implements [format.Parser].
func (p *olderParser) Fold(r *olderRecord, _ int) {
	if r.Message.Type == "" {
		return
	}
	b, at, payload := p.threadOf(r), r.time(), &r.payload
	b.Touch(at)
	switch r.Message.Type {
	case "TurnBegin":
		b.Prompt(transcript.KeyOf(r.id()), at, payload.Input.text)
	case "ContentPart":
		payload.Input.tell(b, at, replying(b, r))
	case "ToolCall":
		in := invocation(p.tools, payload.ID, payload.Function.Name, []byte(payload.Function.Arguments), at)
		in.Key = transcript.KeyOf(append(r.id(), payload.ID...))
		b.Invoke(replying(b, r), in)
	case "ToolResult":
		result := &payload.Result
		answer(b, b.LatestTool(payload.ToolCallID), build.Result{
			Time: at, Text: result.Message + result.Output.text, ImageBytes: result.Output.imageBytes, Failed: result.IsError,
		})
	case "StatusUpdate":
		finishCall(b, r)
	case "CompactionEnd":
		b.Compact(transcript.Compaction{Key: transcript.KeyOf(r.id()), Time: at, Keep: b.Here(), Place: transcript.PlaceLocal}, transcript.None, "")
	case "StepInterrupted":
		if call := openCall(b); call != transcript.None {
			b.Calls[call].Flags |= transcript.Interrupted
		}
		b.Interrupt(at)
	}
}

func (p *olderParser) threadOf(r *olderRecord) *build.Builder {
	p.session = cmp.Or(p.session, fmt.Sprint("wire-", r.time()))
	parent := p.threads.Named(p.session)
	if r.subagent == "" {
		return parent
	}
	child := p.threads.Named(format.SubagentID(r.subagent, p.session))
	if tool := parent.LatestTool(r.spawnedBy); !child.Subagent && tool != transcript.None {
		parent.AddSpawn(tool, transcript.Spawn{Thread: child.ID, Type: parent.Kinds[parent.Tools[tool].Kind].Subject})
	}
	child.Subagent, child.Session = true, p.session
	return child
}

// openCall returns the call whose reply is being read, or [transcript.None].
func openCall(b *build.Builder) int32 {
	last := len(b.Calls) - 1
	if last < 0 || b.Calls[last].Flags&(transcript.Unfinished|transcript.Interrupted) != transcript.Unfinished || b.Calls[last].Turn != b.TurnIndex() {
		return transcript.None
	}
	return int32(last)
}

// replying returns the open call, which it adds if there is none.
func replying(b *build.Builder, r *olderRecord) int32 {
	b.Extend(r.time(), false)
	if call := openCall(b); call != transcript.None {
		return call
	}
	return b.AddCall(transcript.Call{Time: r.time(), Flags: transcript.Unfinished}, r.id(), transcript.Setting{})
}

func finishCall(b *build.Builder, r *olderRecord) {
	if r.payload.Usage == nil {
		return
	}
	tokens, id := usage(*r.payload.Usage).tokens(), cmp.Or(r.payload.MessageID, string(r.id()))
	// The prompt's size tells apart the calls of a gateway that repeats its ids.
	key := transcript.KeyOf(fmt.Append(nil, id, " ", tokens.Prompt()))
	index := b.FindCall(key, build.Near)
	if index == transcript.None || openCall(b) != transcript.None {
		index = replying(b, r)
	}
	call := &b.Calls[index]
	call.Key, call.ID, call.Usage, call.Flags = key, b.IDs.Add([]byte(id)), tokens, call.Flags&^transcript.Unfinished
	if last := len(b.Tools) - 1; last < 0 || b.Tools[last].Call != index {
		b.SetOutcome(transcript.OutcomeCompleted)
	}
}
