package vscode

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// The values of a request's modelState.
const (
	stateComplete  = 1
	stateCancelled = 2
	stateFailed    = 3
)

// A request is a prompt with all the work that answered it.
type request struct {
	ID          string  `json:"requestId"`
	Timestamp   float64 `json:"timestamp"`
	ModelID     string  `json:"modelId"`
	Message     text    `json:"message"`
	Participant struct {
		Version string `json:"extensionVersion"`
	} `json:"agent"`
	// Confirmation is the button that was clicked, in place of a prompt.
	Confirmation      string `json:"confirmation"`
	IsSystemInitiated bool   `json:"isSystemInitiated"`
	IsCanceled        bool   `json:"isCanceled"`
	State             *struct {
		Value       format.Count `json:"value"`
		CompletedAt float64      `json:"completedAt"`
	} `json:"modelState"`
	ElapsedMillis *float64 `json:"elapsedMs"`

	PromptTokens     *format.Count `json:"promptTokens"`
	CompletionTokens *format.Count `json:"completionTokens"`
	Credits          *float64      `json:"copilotCredits"`

	// Display is what the chat showed. Its parts have many shapes.
	Display json.RawMessage `json:"response"`
	Result  struct {
		Timings struct {
			TotalMillis *float64 `json:"totalElapsed"`
		} `json:"timings"`
		Error *struct {
			Message     string `json:"message"`
			RateLimited bool   `json:"isRateLimited"`
			OverQuota   bool   `json:"isQuotaExceeded"`
		} `json:"errorDetails"`
		Usage struct {
			PromptTokens     *format.Count `json:"promptTokens"`
			CompletionTokens *format.Count `json:"completionTokens"`
		} `json:"usage"`
		Metadata metadata `json:"metadata"`
	} `json:"result"`

	// cut is true for a request that the session has dropped, because its prompt was edited or undone.
	cut bool
}

// metadata is what the Copilot extension adds to a result. A fork copies it unchanged.
type metadata struct {
	ResponseID    string        `json:"responseId"`
	SessionID     string        `json:"sessionId"`
	ResolvedModel string        `json:"resolvedModel"`
	PromptTokens  *format.Count `json:"promptTokens"`
	OutputTokens  *format.Count `json:"outputTokens"`
	Rounds        []round       `json:"toolCallRounds"`
	// Results are the tools' results, by the id of their use.
	Results   map[string]text `json:"toolCallResults"`
	Summary   *summary        `json:"summary"`
	Summaries []summary       `json:"summaries"`
}

// A round is one call of the model.
type round struct {
	Timestamp float64    `json:"timestamp"`
	Reply     text       `json:"response"`
	Thinking  text       `json:"thinking"`
	ToolCalls []toolCall `json:"toolCalls"`
}

// A summary is a compaction.
type summary struct {
	Text   string       `json:"text"`
	Model  string       `json:"model"`
	Before format.Count `json:"contextLengthBefore"`
	Usage  struct {
		Prompt     format.Count `json:"prompt_tokens"`
		Completion format.Count `json:"completion_tokens"`
		Details    struct {
			Cached format.Count `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

func (s *summary) usage() transcript.Usage {
	u := &s.Usage
	return transcript.Usage{Input: int64(max(0, u.Prompt-u.Details.Cached)), CacheRead: int64(u.Details.Cached), Output: int64(u.Completion)}
}

var errBadCredits = errors.New("copilotCredits is negative or absurdly large")

func (r *request) decode(data []byte) error {
	if err := format.Unmarshal(data, r); err != nil {
		return err
	}
	if r.Credits != nil && *r.Credits != 0 && r.charge() == 0 {
		return errBadCredits
	}
	m := &r.Result.Metadata
	if len(m.Summaries) == 0 && m.Summary != nil {
		m.Summaries = []summary{*m.Summary}
	}
	err := format.CheckUsage(new(r.usage()))
	for i := range m.Summaries {
		err = cmp.Or(err, format.CheckUsage(new(m.Summaries[i].usage())))
	}
	return err
}

// usage takes each count from the newest field that has it. The input is that of the last call only.
func (r *request) usage() transcript.Usage {
	result, none := &r.Result, new(format.Count)
	return transcript.Usage{
		Input:  int64(*cmp.Or(r.PromptTokens, result.Metadata.PromptTokens, result.Usage.PromptTokens, none)),
		Output: int64(*cmp.Or(r.CompletionTokens, result.Metadata.OutputTokens, result.Usage.CompletionTokens, none)),
	}
}

func (r *request) charge() transcript.Money {
	const creditsPerDollar = 100
	return format.Dollars(*r.Credits / creditsPerDollar)
}

func (r *request) model() string {
	return cmp.Or(r.Result.Metadata.ResolvedModel, strings.TrimPrefix(r.ModelID, "copilot/"))
}

// identity is the same in every copy of the request. A fork gives its copies a new id and a new time,
// so those serve only while nothing better has been logged.
func (r *request) identity(session string) string {
	switch {
	case r.Result.Metadata.ResponseID != "":
		return r.Result.Metadata.ResponseID
	case r.completedAt() != 0:
		return fmt.Sprintf("%s/%d/%x", name, r.completedAt(), transcript.Fingerprint([]byte(r.Message)))
	}
	return name + "/" + cmp.Or(r.ID, session)
}

// supersedes reports whether r is a later version of a request with the same id, and not a second try.
func (r *request) supersedes(earlier *request) bool {
	id := earlier.Result.Metadata.ResponseID
	return id == "" || id == r.Result.Metadata.ResponseID
}

// isCopy tells a request that a fork inherited: it was answered before the time that the fork gave it.
func (r *request) isCopy() bool {
	return r.completedAt() != 0 && r.completedAt() < format.TimeOfMillis(r.Timestamp)
}

func (r *request) completedAt() transcript.Time {
	if r.State == nil {
		return 0
	}
	return format.TimeOfMillis(r.State.CompletedAt)
}

func (r *request) elapsed() transcript.Elapsed {
	return format.ElapsedMillis(cmp.Or(r.ElapsedMillis, r.Result.Timings.TotalMillis))
}

// span returns when the work began and ended. Either may be unknown.
func (r *request) span() (start, end transcript.Time) {
	start, end = format.TimeOfMillis(r.Timestamp), r.completedAt()
	millis, _ := r.elapsed().Millis()
	switch {
	case r.isCopy():
		start = end - transcript.Time(millis)
	case end == 0 && start != 0:
		end = start + transcript.Time(millis)
	}
	return start, end
}

func (r *request) outcome() transcript.Outcome {
	state, failure := stateComplete, r.Result.Error
	if r.State != nil {
		state = int(r.State.Value)
	}
	switch {
	case state == stateCancelled || r.IsCanceled || failure != nil && failure.Message == "Canceled":
		return transcript.OutcomeInterrupted
	case state == stateFailed || failure != nil:
		return transcript.OutcomeFailed
	case state == stateComplete:
		return transcript.OutcomeCompleted
	}
	return transcript.OutcomeOpen
}
