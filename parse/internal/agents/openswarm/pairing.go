package openswarm

import (
	"slices"
	"strconv"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A use is a tool call with its result. Either may be missing.
type use struct {
	call   *toolCall
	result *toolResult
	denied bool
	// index is the place in Thread.Tools, once the call has been added.
	index int32
}

type toolCall struct {
	ID    string          `json:"id"`
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
}

type toolResult struct {
	Text   string   `json:"text"`
	Tool   string   `json:"tool_name"`
	Millis *float64 `json:"elapsed_ms"`
}

// An oversized result is its JSON with the middle cut out, kept as a string. The end survives.
var shortenedEnd = format.Pattern(`[^\\]"tool_name": ?"([^"]+)"(?:, ?"elapsed_ms": ?(\d+))?`)

func resultOf(content []byte) *toolResult {
	var result toolResult
	if jsonl.NewCursor(content).Peek() == jsonl.KindObject && format.Unmarshal(content, &result) == nil {
		return &result
	}
	result = toolResult{Text: textOf(content)}
	if end := shortenedEnd().FindStringSubmatch(result.Text); end != nil {
		result.Tool = end[1]
		if millis, err := strconv.ParseFloat(end[2], 64); err == nil {
			result.Millis = &millis
		}
	}
	return &result
}

// pairTools returns, by index, the use that each message belongs to. Neither results nor approvals
// name their call, so both are matched by the tool's name and by order.
func pairTools(messages []message, approvals []approval) []*use {
	uses := make([]*use, len(messages))
	calls := map[string][]*use{}
	for i := range messages {
		switch m := &messages[i]; m.Role {
		case "tool_call":
			var call toolCall
			if format.Unmarshal(m.Content, &call) != nil {
				call = toolCall{} // it was made, though its tool is unknown
			}
			uses[i] = &use{call: &call}
			calls[call.Tool] = append(calls[call.Tool], uses[i])
		case "tool_result":
			uses[i] = &use{result: resultOf(m.Content), index: transcript.None}
		}
	}

	answers := map[string][]approval{}
	for _, a := range approvals {
		answers[a.Tool] = append(answers[a.Tool], a)
	}
	// Where every call of a tool was put to the person, the answers line up with the calls.
	for tool, given := range answers {
		if len(given) == len(calls[tool]) {
			for i, u := range calls[tool] {
				u.denied = given[i].denied()
			}
		}
	}
	pairResults(messages, uses)
	for tool, given := range answers {
		denyUnanswered(calls[tool], given)
	}
	return uses
}

// pairResults gives each result to the latest free call before it in its turn. Going backwards
// keeps parallel calls in order, and passes over a call that never ran.
func pairResults(messages []message, uses []*use) {
	waiting := map[string][]int{}
	for i, u := range slices.Backward(uses) {
		switch {
		case messages[i].Role == "user":
			waiting = map[string][]int{}
		case u == nil || u.denied:
		case u.call == nil:
			waiting[u.result.Tool] = append(waiting[u.result.Tool], i)
		default:
			tool := u.call.Tool
			if len(waiting[tool]) == 0 {
				tool = "" // a result that has lost its tool's name
			}
			if queue := waiting[tool]; len(queue) > 0 {
				u.result, uses[queue[0]], waiting[tool] = uses[queue[0]].result, u, queue[1:]
			}
		}
	}
}

// denyUnanswered marks a tool's calls that have no result, if the denials account for all of them.
// Otherwise some of them failed, and nothing says which.
func denyUnanswered(calls []*use, answers []approval) {
	unanswered := slices.DeleteFunc(slices.Clone(calls), func(u *use) bool { return u.result != nil })
	denials := slices.DeleteFunc(slices.Clone(answers), func(a approval) bool { return !a.denied() })
	if len(unanswered) <= len(denials) {
		for _, u := range unanswered {
			u.denied = true
		}
	}
}
