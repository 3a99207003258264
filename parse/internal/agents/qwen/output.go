package qwen

import (
	"cmp"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/dialects/gemini"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// An outputRecord is a line of `-o stream-json` or an element of `-o json`. They imitate Claude Code's.
type outputRecord struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	UUID      string `json:"uuid"`
	SessionID string `json:"session_id"`
	CWD       string `json:"cwd"`
	Model     string `json:"model"`
	Message   struct {
		Content json.RawMessage `json:"content"`
	} `json:"message"`
	IsError bool              `json:"is_error"`
	Usage   gemini.ModelStats `json:"usage"`
	Stats   gemini.Stats      `json:"stats"`

	blocks []block
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	IsError   bool            `json:"is_error"`
	Content   gemini.Content  `json:"content"`
}

func isOutput(p format.Probe) bool { return format.HasField(p.Record, "qwen_code_version") }

// continuesOutput leaves out only the first record of Claude Code's output, which may be joined to this.
func continuesOutput(record []byte) bool {
	return format.HasField(record, "session_id") && !format.HasField(record, "claude_code_version")
}

// An outputParser bills the totals of each result. The records before it have no times and no keys in
// common with the session's file, and lack the usage of subagents.
type outputParser struct {
	threads *build.Threads
	// model is the one that the run was started with.
	model string
	tools arguments.Buckets
	out   *transcript.Transcript
}

func outputRecords(tools arguments.Buckets) format.Records {
	return format.Parse[outputRecord](func(src format.Source, out *transcript.Transcript, _ []byte) (format.Parser[outputRecord], error) {
		if len(out.Threads) > 0 {
			// Saved output is short, so it is read again whole.
			return nil, format.ErrStaleState
		}
		return &outputParser{threads: build.NewThreads(src, out, agentName), tools: tools, out: out}, nil
	})
}

// Decode implements [format.Parser].
func (*outputParser) Decode(c *jsonl.Cursor, r *outputRecord) error {
	if err := format.Decode(c, r); err != nil {
		return err
	}
	if content := r.Message.Content; len(content) > 0 && content[0] == '[' {
		return format.Unmarshal(content, &r.blocks)
	}
	return cmp.Or(r.Usage.Check(), r.Stats.Check())
}

// Save implements [format.Parser].
func (p *outputParser) Save() ([]byte, error) {
	gemini.WarnOfCutLogs(p.out)
	return nil, nil
}

// Fold implements [format.Parser].
func (p *outputParser) Fold(r *outputRecord, _ int) {
	if r.SessionID == "" {
		return
	}
	run := p.threads.Named(r.SessionID)
	run.Log, run.NoContext, run.Origin = true, true, "headless"
	if r.Subtype == "init" {
		p.model, run.CWD = r.Model, r.CWD
		return
	}
	if r.Type != "result" && len(r.blocks) == 0 {
		return
	}
	if run.State != transcript.StateRunning {
		run.AddTurn(transcript.Turn{Key: transcript.KeyOf([]byte(r.UUID))})
	}
	for i := range r.blocks {
		p.block(run, r, &r.blocks[i])
	}
	if r.Type == "result" {
		p.end(run, r)
	}
}

func (p *outputParser) block(run *build.Builder, r *outputRecord, b *block) {
	switch b.Type {
	case "text":
		if r.Type == "assistant" {
			run.Say(0, transcript.None, b.Text)
		}
	case "tool_use":
		asked := unwrap(gemini.FunctionCall{ID: b.ID, Name: b.Name, Arguments: b.Input})
		in := asked.Invocation(0, p.tools.Of(asked.Name))
		in.Key = transcript.KeyOf([]byte(r.UUID + " " + b.ID))
		run.Invoke(transcript.None, in)
	case "tool_result":
		run.Answer(run.LatestTool(b.ToolUseID), build.Result{Text: b.Content.Text(), Failed: b.IsError})
	}
}

// end adds the total, which covers the whole session: a resumed one's earlier runs too.
func (p *outputParser) end(run *build.Builder, r *outputRecord) {
	if len(r.Stats.Models) == 0 {
		r.Stats.Models = map[string]gemini.ModelStats{p.model: r.Usage}
	}
	run.AddTotal(r.Stats.Total(0))
	if r.IsError {
		run.SetOutcome(transcript.OutcomeFailed)
	} else {
		run.SetOutcome(transcript.OutcomeCompleted)
	}
}
