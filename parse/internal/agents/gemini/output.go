package gemini

import (
	"cmp"
	"fmt"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/build"
	dialect "github.com/convo/convo/parse/internal/dialects/gemini"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// An event is a line of `-o stream-json`, or the whole of `-o json`, which has no type.
type event struct {
	Type      string           `json:"type"`
	Timestamp format.Timestamp `json:"timestamp"`
	SessionID string           `json:"session_id"`
	Model     string           `json:"model"`
	Role      string           `json:"role"`
	Content   string           `json:"content"`

	ToolName   string          `json:"tool_name"`
	ToolID     string          `json:"tool_id"`
	Parameters json.RawMessage `json:"parameters"`
	Status     string          `json:"status"`
	Output     string          `json:"output"`

	Response string `json:"response"`
	Error    *struct {
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		dialect.Stats
		// Older streams have one total for all models.
		dialect.ModelStats
	} `json:"stats"`
}

// isOutput knows the first and the last record of a run.
func isOutput(p format.Probe) bool {
	switch format.TextField(p.Record, "type") {
	case "init":
		return format.HasField(p.Record, "session_id") && format.HasField(p.Record, "model") && format.HasField(p.Record, "timestamp")
	case "result":
		return !format.HasField(p.Record, "uuid") && hasStats(p.Record, "input_tokens") && hasStats(p.Record, "tool_calls")
	case "":
		return hasStats(p.Record, "models") && format.HasField(p.Record, "response", "session_id", "error")
	}
	return false
}

func hasStats(record []byte, name string) bool {
	c := jsonl.NewCursor(record)
	for key := range c.Fields() {
		if string(key) == "stats" {
			return format.HasField(c.Raw(), name)
		}
	}
	return false
}

// An outputParser makes a thread of each run. A run's usage is known only from the totals at its end.
type outputParser struct {
	// run is nil between runs.
	run *build.Builder
	// model is the one that the run was started with.
	model string
	tools toolTable
	src   format.Source
	out   *transcript.Transcript
}

func outputRecords(tools toolTable) format.Records {
	return format.Parse[event](func(src format.Source, out *transcript.Transcript, _ []byte) (format.Parser[event], error) {
		if len(out.Threads) > 0 {
			// Saved output is short, so it is read again whole.
			return nil, format.ErrStaleState
		}
		return &outputParser{tools: tools, src: src, out: out}, nil
	})
}

// Decode implements [format.Parser].
func (*outputParser) Decode(c *jsonl.Cursor, e *event) error {
	if err := format.Decode(c, e); err != nil {
		return err
	}
	if e.Timestamp.IsBad() {
		c.NoteBadTime()
	}
	return cmp.Or(e.Stats.Stats.Check(), e.Stats.ModelStats.Check())
}

// Save implements [format.Parser].
func (p *outputParser) Save() ([]byte, error) {
	dialect.WarnOfCutLogs(p.out)
	return nil, nil
}

// Fold implements [format.Parser].
func (p *outputParser) Fold(e *event, _ int) {
	if p.run == nil || e.Type == "init" {
		p.begin(e)
	}
	run, at := p.run, e.Timestamp.Time()
	run.Touch(at)
	run.Extend(at, e.Type == "tool_result")
	switch e.Type {
	case "message":
		if e.Role == "user" {
			run.Prompt(transcript.KeyOf([]byte(run.ID+string(e.Timestamp))), at, e.Content)
		} else {
			run.Say(at, transcript.None, e.Content)
		}
	case "tool_use":
		request := dialect.FunctionCall{ID: e.ToolID, Name: e.ToolName, Arguments: e.Parameters}
		in := request.Invocation(at, p.tools.bucketOf(e.ToolName))
		in.Key = transcript.KeyOf([]byte(run.ID + string(e.Timestamp) + e.ToolID))
		run.Invoke(transcript.None, in)
	case "tool_result":
		if tool := run.LatestTool(e.ToolID); tool != transcript.None {
			run.Answer(tool, build.Result{Time: at, Text: e.Output, Failed: e.Status != "success", Duration: transcript.Between(run.Tools[tool].Time, at)})
		}
	case "result", "":
		p.end(e)
	}
}

func (p *outputParser) begin(e *event) {
	t := &transcript.Thread{Agent: agentName, ID: e.SessionID, Log: true, Origin: "headless"}
	if t.ID == "" {
		// Older releases name no session.
		t.ID = fmt.Sprintf("%016x", transcript.KeyOf(fmt.Append(nil, e.Timestamp, e.Response, e.Stats.Stats.Total(0).Models)).Lo)
	}
	p.out.Threads = append(p.out.Threads, t)
	p.run, p.model = build.New(p.src, t), e.Model
	p.run.NoContext = true
}

func (p *outputParser) end(e *event) {
	run, stats := p.run, e.Stats.Stats
	if len(stats.Models) == 0 && e.Stats.Input > 0 {
		stats.Models = map[string]dialect.ModelStats{p.model: e.Stats.ModelStats}
	}
	total := stats.Total(e.Timestamp.Time())
	// Each run counts from zero, even one that resumes a session.
	total.LastTurn = total.Reading().All
	if run.Turn() == nil {
		run.AddTurn(transcript.Turn{Key: transcript.KeyOf(fmt.Append(nil, run.ID, total.Models))})
		run.Say(0, transcript.None, e.Response)
	}
	run.AddTotal(total)
	if e.Error != nil {
		run.Fail(transcript.APIError{Key: run.Turn().Key, Time: total.Time}, e.Error.Message)
	} else {
		run.SetOutcome(transcript.OutcomeCompleted)
	}
	p.run = nil
}
