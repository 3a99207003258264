package codex

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// A billedCall is a line of a case's ledger: what the server billed.
type billedCall struct {
	Thread, Model, Purpose   string
	Input, Output, Reasoning int64
	CacheRead                int64 `json:"cache_read"`
	CacheWrite               int64 `json:"cache_write_5m"`
	Tools                    []string
	Recorded                 bool
	Context                  struct {
		Results map[string]int `json:"tool_results"`
	}
}

func readLedger(t *testing.T, dir string) []billedCall {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "ledger.jsonl"))
	if errors.Is(err, fs.ErrNotExist) || strings.HasSuffix(dir, "exec-json") {
		t.Skip("the case has no calls to compare with a ledger")
	} else if err != nil {
		t.Fatal(err)
	}
	var ledger []billedCall
	for line := range bytes.Lines(data) {
		var call billedCall
		if err := json.Unmarshal(line, &call); err != nil {
			t.Fatal(err)
		}
		if call.Recorded {
			ledger = append(ledger, call)
		}
	}
	return ledger
}

func caseThreads(t *testing.T, dir string) []*transcript.Thread {
	t.Helper()
	var threads []*transcript.Thread
	for path, data := range caseFiles(t, dir) {
		all, err := scan.Bytes(Agent(), withDetail, data)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, problem := range all.Problems {
			if problem.Kind != "no_usage" {
				t.Errorf("%s: %v", path, problem)
			}
		}
		threads = append(threads, all.Threads...)
	}
	return threads
}

// resultsSent returns the ids of the tool results in a call's prompt.
func resultsSent(thread *transcript.Thread, call int32) []string {
	var from int32
	for _, compaction := range thread.Compactions {
		if compaction.At.Calls <= call {
			from = compaction.At.Arrivals
		}
	}
	var ids []string
	for _, a := range thread.Arrivals[from:] {
		if a.Part == transcript.PartToolResults && a.Calls <= call {
			ids = append(ids, thread.IDs.Get(thread.Tools[a.Ref].ID))
		}
	}
	slices.Sort(ids)
	return ids
}

func TestEachCallIsAsTheServerBilledIt(t *testing.T) {
	eachCase(t, func(t *testing.T, dir string) {
		ledger, threads := readLedger(t, dir), caseThreads(t, dir)
		expect(t, "calls", len(slices.Concat(each(threads, inputs)...)), fmt.Sprint(len(ledger)))
		for _, thread := range threads {
			for i, call := range thread.Calls {
				at := slices.IndexFunc(ledger, func(b billedCall) bool {
					return call.Usage == transcript.Usage{Input: b.Input, CacheRead: b.CacheRead, CacheWrite5m: b.CacheWrite, Output: b.Output, Reasoning: b.Reasoning}
				})
				if at < 0 {
					t.Fatalf("the server billed no call of %+v", call.Usage)
				}
				checkCall(t, thread, int32(i), ledger[at])
				ledger = slices.Delete(ledger, at, at+1)
			}
		}
	})
}

func checkCall(t *testing.T, thread *transcript.Thread, index int32, billed billedCall) {
	t.Helper()
	call := thread.Calls[index]
	purpose := call.Purpose.String()
	if thread.Subagent && call.Purpose == transcript.PurposeWork {
		purpose = "subagent"
	}
	var tools []string
	for _, use := range thread.Tools {
		if use.Call == index {
			tools = append(tools, thread.Kinds[use.Kind].Name)
		}
	}
	expect(t, "model", thread.Settings[call.Setting].Model, billed.Model)
	expect(t, "purpose", purpose, billed.Purpose)
	expect(t, "tools", tools, fmt.Sprint(billed.Tools))
	// What a file takes from its base is joined to it by package analyze.
	if thread.Base.Thread == "" {
		expect(t, "results sent", resultsSent(thread, index), fmt.Sprint(slices.Sorted(maps.Keys(billed.Context.Results))))
	}
}

// tally counts each key once, as copies of a file repeat them.
type tally map[string]map[transcript.Key]bool

func (c tally) add(name string, key transcript.Key, counts bool) {
	if c[name] == nil {
		c[name] = map[transcript.Key]bool{}
	}
	if counts {
		c[name][key] = true
	}
}

func (c tally) addThread(thread *transcript.Thread) {
	id := transcript.KeyOf([]byte(thread.ID))
	c.add("sessions", id, !thread.Subagent && !thread.Sidecar)
	c.add("subagents", id, thread.Subagent)
	c.add("forked_subagents", id, thread.Subagent && thread.Forked)
	c.add("user_forks", id, !thread.Subagent && thread.Forked)
	for _, turn := range thread.Turns {
		c.add("turns", turn.Key, !thread.Subagent)
		c.add("aborted_turns", turn.Key, turn.Outcome == transcript.OutcomeInterrupted)
		c.add("failed_turns", turn.Key, turn.Outcome == transcript.OutcomeFailed)
	}
	for _, call := range thread.Calls {
		c.add("calls", call.Key, true)
	}
	for _, use := range thread.Tools {
		c.add("tool_calls", use.Key, use.Flags&transcript.Inherited == 0)
		c.add("tool_errors", use.Key, use.Flags&(transcript.Inherited|transcript.Failed) == transcript.Failed)
	}
	for _, compaction := range thread.Compactions {
		c.add("compactions", compaction.Key, true)
		c.add("remote_compactions", compaction.Key, compaction.Place == transcript.PlaceRemote)
		c.add("local_compactions", compaction.Key, compaction.Place == transcript.PlaceLocal)
	}
}

func TestCasesHaveTheirTotalsPromptsAndReplies(t *testing.T) {
	eachCase(t, func(t *testing.T, dir string) {
		data, err := os.ReadFile(filepath.Join(dir, "expect.json"))
		var stated struct{ Totals, Facts map[string]json.RawMessage }
		var want struct {
			Facts struct {
				Prompts   []string
				Subagents []struct{ Replies []string }
			}
		}
		if err := errors.Join(err, json.Unmarshal(data, &stated), json.Unmarshal(data, &want)); err != nil {
			t.Fatal(err)
		}
		got := tally{"calls": nil, "turns": nil, "tool_calls": nil, "tool_errors": nil, "compactions": nil}
		var typed, replies []string
		for _, thread := range caseThreads(t, dir) {
			got.addThread(thread)
			if replies = append(replies, each(thread.Replies, thread.Texts.Get)...); !thread.Subagent && !thread.Log {
				typed = append(typed, prompts(thread)...)
			}
		}
		for name, keys := range got {
			if count, ok := stated.Totals[name]; ok {
				expect(t, name, len(keys), string(count))
			} else if count, ok := stated.Facts[name]; ok {
				expect(t, name, len(keys), string(count))
			}
		}
		if stated.Facts == nil {
			return
		}
		var answers []string
		for _, subagent := range want.Facts.Subagents {
			answers = append(answers, subagent.Replies...)
		}
		sorted := func(list []string) string { return fmt.Sprintf("%q", slices.Sorted(slices.Values(list))) }
		expect(t, "prompts", sorted(typed), sorted(want.Facts.Prompts))
		expect(t, "replies", sorted(replies), sorted(answers))
	})
}

func TestCasesResumeAtEveryLineWithLittleState(t *testing.T) {
	eachCase(t, func(t *testing.T, dir string) {
		for path, data := range caseFiles(t, dir) {
			read(t, data)
			result, err := scan.New([]format.Agent{Agent()}, 1).Read(t.Context(), withDetail, bytes.NewReader(data))
			if size := len(result.Checkpoint.State); err != nil || size > 1200 {
				t.Errorf("%s leaves %d bytes of state (%v)", path, size, err)
			}
		}
	})
}

func TestKeyOrderAndIndentationChangeNothing(t *testing.T) {
	facts := func(t *testing.T, data []byte) string {
		all, err := scan.Bytes(Agent(), withDetail, data)
		if err != nil {
			t.Fatal(err)
		}
		var text string
		for _, thread := range all.Threads {
			// Arguments that are logged as an object are shown as they were spelled.
			thread.Messages = nil
			text += fmt.Sprintf("%+v", *thread)
		}
		return text
	}
	eachCase(t, func(t *testing.T, dir string) {
		for path, data := range caseFiles(t, dir) {
			if filepath.Ext(path) == ".jsonl" && facts(t, data) != facts(t, sortedAndIndented(t, data)) {
				t.Errorf("%s reads differently", path)
			}
		}
	})
}

func sortedAndIndented(t *testing.T, data []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	in, sorter := json.NewDecoder(bytes.NewReader(data)), json.NewEncoder(&out)
	in.UseNumber()
	sorter.SetIndent("", " ")
	for in.More() {
		var line any
		if err := errors.Join(in.Decode(&line), sorter.Encode(&line)); err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}
