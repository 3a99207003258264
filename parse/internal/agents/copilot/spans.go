package copilot

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func isSpan(p format.Probe) bool {
	return format.TextField(p.Record, "type") == "span" &&
		string(jsonl.NewCursor(p.Record).Field("instrumentationScope", "name").Word()) == "github.copilot"
}

// A span is a line of the client's OpenTelemetry file. Only those named "chat MODEL" are calls: the
// spans of agents and the metrics add them up again.
type span struct {
	Name string `json:"name"`
	// EndTime is in seconds and nanoseconds.
	EndTime    [2]float64 `json:"endTime"`
	Attributes struct {
		Session       string   `json:"gen_ai.conversation.id"`
		CallID        string   `json:"gen_ai.response.id"`
		Model         string   `json:"gen_ai.response.model"`
		Requested     string   `json:"gen_ai.request.model"`
		Duration      *float64 `json:"github.copilot.server_duration"`
		Input         int64    `json:"gen_ai.usage.input_tokens"`
		CacheRead     int64    `json:"gen_ai.usage.cache_read.input_tokens"`
		CacheWrite    int64    `json:"gen_ai.usage.cache_write.input_tokens"`
		CacheCreation int64    `json:"gen_ai.usage.cache_creation.input_tokens"`
		Output        int64    `json:"gen_ai.usage.output_tokens"`
		Reasoning     int64    `json:"gen_ai.usage.reasoning.output_tokens"`
	} `json:"attributes"`
}

func (s *span) counts() counts {
	a := &s.Attributes
	return counts{Input: a.Input, CacheRead: a.CacheRead, CacheWrite: cmp.Or(a.CacheWrite, a.CacheCreation), Output: a.Output, Reasoning: a.Reasoning}
}

type spanParser struct {
	threads *build.Threads
	keys    callKeys
}

func beginSpans(src format.Source, out *transcript.Transcript, _ []byte) (format.Parser[span], error) {
	p := &spanParser{threads: build.NewThreads(src, out, agentName), keys: callKeys{}}
	for _, t := range out.Threads {
		for i := range t.Calls {
			p.keys.next(t.ID, t.Calls[i].Usage)
		}
	}
	return p, nil
}

// Decode implements [format.Parser].
func (*spanParser) Decode(c *jsonl.Cursor, s *span) error {
	if *s = (span{}); !c.Field("type").String().Is("span") || !c.Field("name").String().HasPrefix("chat") {
		c.Skip()
		return nil
	}
	return cmp.Or(format.Decode(c, s), s.counts().check())
}

// Fold implements [format.Parser].
func (p *spanParser) Fold(s *span, _ int) {
	a := &s.Attributes
	// A failed attempt has no usage.
	if !strings.HasPrefix(s.Name, "chat") || s.counts() == (counts{}) {
		return
	}
	b, used := p.threads.Named(cmp.Or(a.Session, "telemetry")), callUsage{counts: s.counts(), Duration: a.Duration}
	at := format.TimeOfMillis(s.EndTime[0]*1e3 + s.EndTime[1]/1e6)
	if last := len(b.Calls) - 1; last >= 0 && b.Calls[last].Time == at && b.Calls[last].Usage == used.usage() {
		return
	}
	b.Sidecar = true
	b.Touch(at)
	b.AddCall(used.call(p.keys.next(b.ID, used.usage()), at), []byte(a.CallID), transcript.Setting{Model: cmp.Or(a.Model, a.Requested)})
}

// Save implements [format.Parser]. The threads hold all that is needed to carry on.
func (*spanParser) Save() ([]byte, error) { return []byte{}, nil }
