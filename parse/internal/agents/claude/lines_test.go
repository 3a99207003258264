package claude

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// A file builds a transcript. Its records are r1, r2 and so on, a second apart, each following the last.
type file struct {
	lines  []string
	parent string
	clock  time.Duration
	// fields are added to every record.
	fields string
}

func session() *file { return &file{parent: "null", fields: `"sessionId":"s","version":"2.1.200"`} }

func subagent() *file {
	f := session()
	f.fields += `,"isSidechain":true,"agentId":"a"`
	return f
}

func (f *file) raw(lines ...string) *file {
	f.lines = append(f.lines, lines...)
	return f
}

func (f *file) add(fields string, args ...any) *file {
	id := fmt.Sprintf(`"r%d"`, len(f.lines)+1)
	f.clock += time.Second
	at := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC).Add(f.clock).Format(time.RFC3339)
	f.raw(fmt.Sprintf(`{"parentUuid":%s,%s,"uuid":%s,"timestamp":%q,%s}`, f.parent, fmt.Sprintf(fields, args...), id, at, f.fields))
	f.parent = id
	return f
}

func (f *file) after(parent string) *file { f.parent = parent; return f }

func (f *file) wait(d time.Duration) *file { f.clock += d; return f }

func (f *file) user(text string, more ...string) *file {
	return f.add(`"type":"user","message":{"content":%q}%s`, text, extra(more))
}

func (f *file) reply(id, stop string, output int, block string) *file {
	return f.add(`"message":{"id":%q,"model":"m","content":[%s],"stop_reason":%s,"usage":{"input_tokens":10,"output_tokens":%d}},"type":"assistant"`,
		id, block, stop, output)
}

func (f *file) say(id, text string) *file { return f.reply(id, `"end_turn"`, 5, textBlock(text)) }

func (f *file) use(id, tool, name, input string) *file {
	return f.reply(id, `"tool_use"`, 5, toolBlock(tool, name, input))
}

func (f *file) result(tool, fields string, more ...string) *file {
	return f.add(`"type":"user","message":{"content":[{%s,"tool_use_id":%q,"type":"tool_result"}]}%s`, fields, tool, extra(more))
}

func (f *file) attach(fields string, more ...string) *file {
	return f.add(`"attachment":{%s},"type":"attachment"%s`, fields, extra(more))
}

func textBlock(text string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, text) }

func toolBlock(id, name, input string) string {
	return fmt.Sprintf(`{"input":%s,"name":%q,"id":%q,"type":"tool_use"}`, input, name, id)
}

func extra(fields []string) string { return strings.Join(append([]string{""}, fields...), ",") }

func (f *file) bytes() []byte { return []byte(strings.Join(f.lines, "\n") + "\n") }

// read parses the file, and checks on the way that resuming after each line changes nothing.
func (f *file) read(t *testing.T) *transcript.Transcript {
	t.Helper()
	return readResuming(t, "s.jsonl", f.bytes())
}

func (f *file) thread(t *testing.T) *transcript.Thread {
	t.Helper()
	got := f.read(t)
	if len(got.Threads) != 1 || len(got.Problems) > 0 {
		t.Fatalf("got %d threads and problems %v, want one thread alone", len(got.Threads), got.Problems)
	}
	return got.Threads[0]
}

func readResuming(t *testing.T, path string, data []byte) *transcript.Transcript {
	t.Helper()
	src := format.Source{Path: path}
	whole, err := scan.Bytes(Agent(), src, data)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	var cuts []int
	end := 0
	for line := range bytes.Lines(data) {
		end += len(line)
		cuts = append(cuts, end)
	}
	resumed, err := scan.Growing(Agent(), src, data, cuts...)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	sameThreads(t, path+" resumed", resumed, whole)
	same(t, path+" resumed: problems", fmt.Sprint(resumed.Problems), fmt.Sprint(whole.Problems))
	return whole
}

func sameThreads(t *testing.T, what string, got, want *transcript.Transcript) {
	t.Helper()
	if len(got.Threads) != len(want.Threads) {
		t.Fatalf("%s: %d threads, want %d", what, len(got.Threads), len(want.Threads))
	}
	for i := range want.Threads {
		a, b := reflect.ValueOf(got.Threads[i]).Elem(), reflect.ValueOf(want.Threads[i]).Elem()
		for field, value := range a.Fields() {
			same(t, what+": "+field.Name, value.Interface(), b.FieldByIndex(field.Index).Interface())
		}
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func each[T, R any](list []T, pick func(T) R) []R {
	var picked []R
	for _, item := range list {
		picked = append(picked, pick(item))
	}
	return picked
}

func key(id string) transcript.Key { return transcript.KeyOf([]byte(id)) }

func prompts(t *transcript.Thread) []string {
	return each(t.Turns, func(turn transcript.Turn) string { return t.Texts.Get(turn.Prompt) })
}

func outcomes(t *transcript.Thread) string {
	return strings.Join(each(t.Turns, func(turn transcript.Turn) string { return turn.Outcome.String() }), " ")
}

// arrivals spells each as "calls before it, part/label, bytes".
func arrivals(t *transcript.Thread) []string {
	return each(t.Arrivals, func(a transcript.Arrival) string {
		label := ""
		if a.Ref != transcript.None && a.Part == transcript.PartToolResults {
			label = t.IDs.Get(t.Tools[a.Ref].ID)
		} else if a.Ref != transcript.None {
			label = t.Labels[a.Ref]
		}
		return fmt.Sprintf("%d %s/%s %d", a.Calls, a.Part, label, a.Bytes)
	})
}

func readDetail(t *testing.T, f *file) *transcript.Transcript {
	t.Helper()
	got, err := scan.Bytes(Agent(), format.Source{Path: "s.jsonl", Detail: true}, f.bytes())
	if err != nil {
		t.Fatal(err)
	}
	return got
}
