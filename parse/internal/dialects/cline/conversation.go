package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/transcript"
)

// addReply adds what the model said and asked for in answer to a request, and the results that it got.
func (t *task) addReply(request *entry, reply *message, call int32) {
	at := cmp.Or(reply.time(), request.time())
	native := slices.ContainsFunc(reply.Content, func(b Block) bool { return b.Type == "tool_use" })
	var uses []use
	for i := range reply.Content {
		switch b := &reply.Content[i]; b.Type {
		case "thinking", "reasoning":
			t.Think(at, call, b.Text)
		case "tool_use":
			uses = append(uses, nativeUse(b))
		case "text":
			prose := b.Text
			if !native {
				prose, uses = appendXMLUses(uses, b.Text)
			}
			if strings.TrimSpace(prose) != "" {
				t.Say(at, call, prose)
			}
		}
	}
	tools := make([]int32, len(uses))
	for i := range uses {
		tools[i] = t.addTool(reply, &uses[i], call, at)
	}
	t.addAnswers(reply.answers, tools)
}

// addAnswers gives tools their results, and keeps the other texts for the next request.
func (t *task) addAnswers(messages []*message, tools []int32) {
	for _, m := range messages {
		for i := 0; i < len(m.Content); i++ {
			b := &m.Content[i]
			name, body, isResult := cutResult(b.Text)
			switch {
			case b.Type == "tool_result":
				text, images := b.ResultContent().Flatten()
				if _, body, isResult = cutResult(text); isResult {
					text = body
				}
				t.addResult(t.LatestTool(b.ID), build.Result{Time: m.time(), Text: text, ImageBytes: images, Failed: b.IsError})
			case isResult:
				// Older versions put the result in the blocks after its heading.
				end := i + 1
				for body == "" && end < len(m.Content) && continuesResult(&m.Content[end]) {
					end++
				}
				text, images := m.Content[i+1 : end].Flatten()
				t.addResult(t.unanswered(tools, name), build.Result{Time: m.time(), Text: body + text, ImageBytes: images, Name: name})
				i = end - 1
			case b.Type == "text":
				t.unsent = append(t.unsent, b.Text)
			case b.Type == "image":
				t.Arrive(transcript.PartPrompts, "", transcript.ImageBytes, 0)
			}
		}
	}
}

// cutResult parts a text such as "[read_file for 'a.go'] Result: ..." into the tool's name and the result.
func cutResult(text string) (tool, result string, found bool) {
	if !strings.HasPrefix(text, "[") {
		return "", "", false
	}
	heading, result, found := strings.Cut(text[1:], "] Result:")
	tool, _, _ = strings.Cut(heading, " ")
	return tool, strings.TrimPrefix(result, "\n"), found
}

func continuesResult(b *Block) bool {
	_, _, isNext := cutResult(b.Text)
	return b.Type == "image" || b.Type == "text" && !isNext && !strings.HasPrefix(b.Text, detailsTag)
}

// unanswered returns the first of some tool uses that lacks a result, preferring one of a name, or None.
func (t *task) unanswered(tools []int32, name string) int32 {
	found := int32(transcript.None)
	for _, tool := range tools {
		switch use := &t.Tools[tool]; {
		case use.Flags&transcript.Answered != 0:
		case t.Kinds[use.Kind].Name == name:
			return tool
		case found == transcript.None:
			found = tool
		}
	}
	return found
}

func (t *task) addResult(tool int32, result build.Result) {
	// Only the beginning is the client's own word. The rest may be a file that holds the same phrases.
	const reach = 300
	head := result.Text[:min(len(result.Text), reach)]
	result.Failed = result.Failed || strings.Contains(head, "The tool execution failed") || strings.HasPrefix(head, `{"status":"error"`)
	if tool != transcript.None {
		use := &t.Tools[tool]
		name := t.Kinds[use.Kind].Name
		result.Failed = result.Failed || bucketOf(name) == transcript.BucketBash && exitCodeIn(head) != 0
		if strings.HasPrefix(head, "The user denied this operation") || strings.HasPrefix(head, `{"status":"denied"`) {
			use.Flags |= transcript.Denied
		}
		if !waitsForPerson(name) {
			result.Duration = transcript.Between(use.Time, result.Time)
		}
	}
	t.Answer(tool, result)
}

// exitCodeIn returns the code that the client reports above a command's output, or 0.
func exitCodeIn(result string) int {
	report, _, _ := strings.Cut(strings.ToLower(result), "output:")
	_, after, _ := strings.Cut(report, "exit code")
	after = strings.TrimLeft(after, ": -")
	code, _ := strconv.Atoi(after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]) // No digits give 0.
	return code
}

// send adds the texts that a request sends beside the results. The prompt among them has been counted.
func (t *task) send(at transcript.Time) {
	for _, text := range t.unsent {
		switch {
		case strings.HasPrefix(text, detailsTag):
			t.Inject(at, "environment_details", text)
		case t.prompt != "" && strings.Contains(text, "\n"+t.prompt+"\n<"):
			t.Arrive(transcript.PartInjected, "mentions", len(text)-len(t.prompt), 0)
		default:
			t.Inject(at, "reminder", text)
		}
	}
	t.unsent = nil
}
