package build

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func key(id string) transcript.Key { return transcript.KeyOf([]byte(id)) }

// converse tells of a turn in which a command fails. next gives the builder for each step.
func converse(next func() *Builder) {
	next().Prompt(key("p"), 1000, "fix it")
	call := next().AddCall(transcript.Call{Time: 2000}, []byte("c"), transcript.Setting{Model: "m"})
	next().Say(2000, call, "running")
	next().Invoke(call, &Invocation{ID: "t", Name: "sh", Time: 2000, Bucket: transcript.BucketBash, Arguments: arguments.Read([]byte(`{"command": "go test"}`))})
	next().Answer(next().FindTool(key("t"), Far), Result{Time: 3000, Text: "FAIL\nexit 1", Failed: true})
	next().Fail(transcript.APIError{Time: 4000}, "HTTP 429")
}

func TestStepsMakeAValidThreadWhereverTheBuilderIsRenewed(t *testing.T) {
	thread := new(transcript.Thread)
	converse(func() *Builder { return New(format.Source{Detail: true}, thread) })
	if err := thread.Validate(); err != nil {
		t.Fatal(err)
	}
	const argumentBytes = int32(len(`{"command":"go test"}`))
	wantArrivals := []transcript.Arrival{
		{Bytes: 6, Ref: transcript.None, Part: transcript.PartPrompts}, {Calls: 1, Bytes: 11, Part: transcript.PartToolResults},
	}
	if !slices.Equal(thread.Arrivals, wantArrivals) || thread.Calls[0].ReplyBytes != 7+argumentBytes || thread.Calls[0].Key != key("c") {
		t.Errorf("arrivals %+v, calls %+v", thread.Arrivals, thread.Calls)
	}
	use := thread.Tools[0]
	if use.Flags != transcript.Answered|transcript.Failed || use.Lines != 2 || use.ArgumentBytes != argumentBytes || thread.Kinds[0].Program != "go" {
		t.Errorf("tool use %+v of kind %+v", use, thread.Kinds[0])
	}
	if thread.State != transcript.StateFailed || thread.Errors[0].Kind != transcript.ErrorRateLimit || len(thread.Messages) != 5 {
		t.Errorf("state %v, errors %+v, %d messages", thread.State, thread.Errors, len(thread.Messages))
	}
}

func TestOnlyWhatIsWantedIsKept(t *testing.T) {
	b := New(format.Source{}, new(transcript.Thread))
	b.NoContext = true
	converse(func() *Builder { return b })
	if len(b.Arrivals)+len(b.Messages) != 0 || b.Texts.Get(b.Turn().Reply) != "running" {
		t.Errorf("arrivals %+v, messages %+v", b.Arrivals, b.Messages)
	}
}

func TestOutcomes(t *testing.T) {
	b := New(format.Source{}, new(transcript.Thread))
	b.Prompt(key("a"), 1, "a")
	b.BeginTurn(transcript.Turn{Outcome: transcript.OutcomeReverted})
	b.SetOutcome(transcript.OutcomeCompleted)
	if b.Turns[0].Outcome != transcript.OutcomeUnknown || b.Turns[1].Outcome != transcript.OutcomeReverted {
		t.Errorf("turns %+v", b.Turns)
	}
}

func TestAnExcerptSkipsAnyLeadingSpace(t *testing.T) {
	b := New(format.Source{}, new(transcript.Thread))
	if got := b.Texts.Get(b.Excerpt(strings.Repeat(" ", 500)+strings.Repeat("ab", 500), 9)); got != "ababab…" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAFarSearchFindsAnOldEntry(t *testing.T) {
	b := New(format.Source{}, new(transcript.Thread))
	for i := range 100 {
		b.AddTool(transcript.ToolUse{}, []byte(strconv.Itoa(i)))
	}
	if near, far := b.FindTool(key("3"), Near), b.FindTool(key("3"), Far); near != transcript.None || far != 3 {
		t.Errorf("found %d near and %d far", near, far)
	}
	if b.Tools = b.Tools[:30]; b.FindTool(key("50"), Far) != transcript.None {
		t.Error("found a tool use that was taken off")
	}
}
