package codex

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// epoch is the time of the first line of a made-up rollout. Each line is a second after the last.
var epoch = time.Date(2026, 6, 10, 10, 0, 0, 0, time.UTC)

// uuidAt returns a version 7 UUID made so many seconds after the epoch.
func uuidAt(seconds int) string {
	ms := epoch.UnixMilli() + int64(seconds)*1000
	return fmt.Sprintf("%08x-%04x-7000-8000-000000000000", ms>>16, ms&0xffff)
}

var threadID = uuidAt(0)

func secondsIn(seconds int) transcript.Time {
	return transcript.Time(epoch.UnixMilli() + int64(seconds)*1000)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// The functions below give a line without its timestamp and ordinal. More fields begin with a comma.

func lineOf(kind, fields string) string  { return `"type":"` + kind + `","payload":{` + fields + `}` }
func eventLine(kind, more string) string { return lineOf("event_msg", `"type":"`+kind+`"`+more) }
func itemLine(kind, more string) string  { return lineOf("response_item", `"type":"`+kind+`"`+more) }
func completedItem(kind, more string) string {
	return eventLine("item_completed", `,"item":{"type":"`+kind+`"`+more+`}`)
}
func metaLine(more string) string { return lineOf("session_meta", `"id":"`+threadID+`"`+more) }
func started(seconds int) string {
	return eventLine("task_started", `,"turn_id":"`+uuidAt(seconds)+`"`)
}
func finished(answer string) string {
	return eventLine("task_complete", `,"last_agent_message":`+quote(answer))
}
func typed(text string) string { return eventLine("user_message", `,"message":`+quote(text)) }

func said(role string, texts ...string) string {
	parts := make([]string, len(texts))
	for i, text := range texts {
		parts[i] = `{"type":"input_text","text":` + quote(text) + `}`
	}
	return itemLine("message", `,"role":"`+role+`","content":[`+strings.Join(parts, ",")+`]`)
}

func called(id, name, arguments string) string {
	return itemLine("function_call", `,"call_id":"`+id+`","name":"`+name+`","arguments":`+quote(arguments))
}

func scripted(id, code string) string {
	return itemLine("custom_tool_call", `,"call_id":"`+id+`","name":"exec","input":`+quote(code))
}

func returned(id, output string) string {
	return itemLine("function_call_output", `,"call_id":"`+id+`","output":`+quote(output))
}

// counted is a token_count whose call and running total are so many input tokens.
func counted(last, total int) string {
	return eventLine("token_count", fmt.Sprintf(`,"info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d}}`, total, last))
}

func recorded(id string, input int) string {
	return lineOf("token_usage_record", fmt.Sprintf(`"response_id":"%s","usage":{"input_tokens":%d}`, id, input))
}

func rolloutOf(lines ...string) []byte {
	var data []byte
	for i, line := range lines {
		at := epoch.Add(time.Duration(i) * time.Second).Format(time.RFC3339)
		data = fmt.Appendf(data, `{"timestamp":"%s","ordinal":%d,%s}`+"\n", at, i, line)
	}
	return data
}

var withDetail = format.Source{Path: "rollout.jsonl", Detail: true}

// read parses data, and checks that resuming after each line gives the same.
func read(t *testing.T, data []byte) *transcript.Transcript {
	t.Helper()
	whole, err := scan.Bytes(Agent(), withDetail, data)
	if err != nil {
		t.Fatal(err)
	}
	var cuts []int
	for i, b := range data {
		if b == '\n' {
			cuts = append(cuts, i+1)
		}
	}
	resumed, err := scan.Growing(Agent(), withDetail, data, cuts...)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(whole.Threads, resumed.Threads) || fmt.Sprint(whole.Problems) != fmt.Sprint(resumed.Problems) {
		t.Fatal("resuming after each line gives other facts than one read")
	}
	formattest.CheckSound(t, whole)
	return whole
}

// threadOf parses a made-up rollout that has no problem.
func threadOf(t *testing.T, lines ...string) *transcript.Thread {
	t.Helper()
	all := read(t, rolloutOf(lines...))
	if len(all.Threads) != 1 || len(all.Problems) > 0 {
		t.Fatalf("got %d threads and problems %v", len(all.Threads), all.Problems)
	}
	return all.Threads[0]
}

// caseFiles returns the contents of a case's transcripts, by path.
func caseFiles(t testing.TB, dir string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	err := filepath.WalkDir(filepath.Join(dir, "home"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(entry.Name(), ".jsonl") {
			files[path], err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func eachCase(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	dirs, err := filepath.Glob(formattest.CaseDir("codex-*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

func each[T, V any](list []T, value func(T) V) []V {
	values := make([]V, len(list))
	for i, element := range list {
		values[i] = value(element)
	}
	return values
}

// expect compares a value, as it prints, with the text that it should give.
func expect[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func inputs(thread *transcript.Thread) []int64 {
	return each(thread.Calls, func(c transcript.Call) int64 { return c.Usage.Input })
}

func outcomes(thread *transcript.Thread) []transcript.Outcome {
	return each(thread.Turns, func(turn transcript.Turn) transcript.Outcome { return turn.Outcome })
}

func prompts(thread *transcript.Thread) []string {
	return each(thread.Turns, func(turn transcript.Turn) string { return thread.Texts.Get(turn.Prompt) })
}

// arrivals spells each arrival as part/label:bytes@call, with ! for Fixed and ~ for Changed.
func arrivals(thread *transcript.Thread) []string {
	return each(thread.Arrivals, func(a transcript.Arrival) string {
		text := a.Part.String()
		if a.Ref != transcript.None && a.Part != transcript.PartToolResults {
			text += "/" + thread.Labels[a.Ref]
		}
		text += fmt.Sprintf(":%d@%d", a.Bytes, a.Calls)
		if a.Flags&transcript.Fixed != 0 {
			text += "!"
		}
		if a.Flags&transcript.Changed != 0 {
			text += "~"
		}
		return text
	})
}
