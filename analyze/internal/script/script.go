// Package script writes small threads for the tests of analyze and of the packages below it.
package script

import (
	"fmt"
	"testing"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// What a token of the test models costs, in nano-dollars.
const (
	InputRate   = 1000
	ReadRate    = 100
	Write5mRate = 1250
	Write1hRate = 2000
	OutputRate  = 5000
)

// Lengths of time, and the moment at which every script begins.
const (
	Second = transcript.Time(1000)
	Minute = 60 * Second
	Hour   = 60 * Minute
	// Noon is 2026-06-10T12:00:00Z.
	Noon = transcript.Time(1_781_092_800_000)
)

// Options prices the models "one" and "two" at the rates above.
func Options(t testing.TB) ledger.Options {
	t.Helper()
	const rates = "input = 1\noutput = 5\ncache_read = 0.1\ncache_write_5m = 1.25\ncache_write_1h = 2\n"
	table, err := price.Load(price.Options{Overrides: []price.File{{Name: "test.toml", Data: []byte("[prices.one]\n" + rates + "[prices.two]\n" + rates)}}})
	if err != nil {
		t.Fatal(err)
	}
	return ledger.Options{Prices: table}
}

// A Script writes a thread the way a parser would, one second a step.
type Script struct {
	*transcript.Thread
	Now     transcript.Time
	Setting transcript.Setting
	// Cached is the size of the last prompt.
	Cached int64
}

// Session begins a session at noon.
func Session(id string) *Script {
	return &Script{Thread: &transcript.Thread{Agent: "test", ID: id, CWD: "/work/shop"}, Now: Noon, Setting: transcript.Setting{Model: "one"}}
}

// Spawn starts a subagent from the parent's last tool use.
func (s *Script) Spawn(id string) *Script {
	s.Spawns = append(s.Spawns, transcript.Spawn{Thread: id, Tool: int32(len(s.Tools) - 1), Turn: s.turnIndex(), Time: s.Now, Type: "helper", Started: true})
	child := Session(id)
	child.Subagent, child.Session, child.Now = true, s.ID, s.Now
	return child
}

// Key returns the key of an id.
func Key(id string) transcript.Key { return transcript.KeyOf([]byte(id)) }

// turnIndex returns the index of the latest turn.
func (s *Script) turnIndex() int32 { return int32(len(s.Turns) - 1) }

// Tick lets a second pass, and returns the time.
func (s *Script) Tick() transcript.Time {
	s.Now += Second
	s.Touch(s.Now)
	if len(s.Turns) > 0 {
		s.Turns[s.turnIndex()].Extend(s.Now, false)
	}
	return s.Now
}

// Wait puts the next step so long after the last.
func (s *Script) Wait(d transcript.Time) *Script {
	s.Now += d - Second
	return s
}

// Arrive adds something to the prompt.
func (s *Script) Arrive(part transcript.Part, label string, bytes int32, flags transcript.ArrivalFlags) *Script {
	s.Arrivals = append(s.Arrivals, transcript.Arrival{Calls: int32(len(s.Calls)), Bytes: bytes, Ref: s.AddLabel(label), Part: part, Flags: flags})
	return s
}

// Prompt begins a turn. At 3.6 bytes a token, its 360 bytes are 100 tokens.
func (s *Script) Prompt(text string) *Script {
	s.Turns = append(s.Turns, transcript.Turn{
		Key: Key(text), Start: s.Now + Second, At: s.Here(), Position: int64(len(s.Turns) * 10), Prompt: s.Texts.Add([]byte(text)),
	})
	s.Tick()
	return s.Arrive(transcript.PartPrompts, "", 360, 0)
}

// Call reads the last prompt from the cache and writes the rest.
func (s *Script) Call(id string, prompt, output int64) *Script {
	read := min(s.Cached, prompt)
	return s.Billed(id, transcript.Usage{CacheRead: read, CacheWrite5m: prompt - read, Output: output})
}

// Billed adds a call with just this usage.
func (s *Script) Billed(id string, usage transcript.Usage) *Script {
	s.Calls = append(s.Calls, transcript.Call{
		Key: Key(id), ID: s.IDs.Add([]byte(id)), Time: s.Tick(), Usage: usage, Setting: s.AddSetting(s.Setting), Turn: s.turnIndex(),
	})
	s.Cached = usage.Prompt()
	return s
}

// Last returns the latest call.
func (s *Script) Last() *transcript.Call { return &s.Calls[len(s.Calls)-1] }

// Tool has the last call invoke a tool, whose result is so many bytes.
func (s *Script) Tool(id string, bucket transcript.Bucket, label string, bytes int32) *Script {
	s.Arrivals = append(s.Arrivals, transcript.Arrival{Calls: int32(len(s.Calls)), Bytes: bytes, Ref: int32(len(s.Tools)), Part: transcript.PartToolResults})
	s.Tools = append(s.Tools, transcript.ToolUse{
		Key: Key(id), ID: s.IDs.Add([]byte(id)), Summary: s.Texts.Add([]byte(label)), Time: s.Tick(), Call: int32(len(s.Calls) - 1), Turn: s.turnIndex(),
		Kind: s.AddKind(transcript.ToolKind{Name: bucket.String(), Bucket: bucket, Label: label, Subject: label}), Bytes: bytes, Flags: transcript.Answered,
	})
	return s
}

// Bash has the last call run the program go.
func (s *Script) Bash(id string, bytes int32) *Script {
	return s.Tool(id, transcript.BucketBash, "go", bytes)
}

// Compact replaces all before keep with a summary.
func (s *Script) Compact(keep transcript.Mark, summaryBytes int32) *Script {
	s.Compactions = append(s.Compactions, transcript.Compaction{
		Key: Key(fmt.Sprint("compaction", s.Now)), Time: s.Tick(), At: s.Here(), Keep: keep, Turn: s.turnIndex(), Trigger: transcript.TriggerAuto,
	})
	s.Cached = 0
	return s.Arrive(transcript.PartSummary, "", summaryBytes, 0)
}

// ClearResults takes the results of some tools out of the prompt.
func (s *Script) ClearResults(ids ...string) *Script {
	clearing := transcript.Clearing{At: s.Here()}
	for _, id := range ids {
		clearing.Tools = append(clearing.Tools, Key(id))
	}
	s.Clearings = append(s.Clearings, clearing)
	return s
}

// Sources returns a transcript for each script.
func Sources(scripts ...*Script) []*transcript.Transcript {
	all := make([]*transcript.Transcript, len(scripts))
	for i, s := range scripts {
		all[i] = &transcript.Transcript{Path: fmt.Sprintf("%s-%d.jsonl", s.ID, i), Threads: []*transcript.Thread{s.Thread}}
	}
	return all
}

// Outputs writes a session whose calls have so many tokens of output, and nothing else.
func Outputs(id string, counts ...int64) *Script {
	s := Session(id).Prompt("ask " + id)
	for i, count := range counts {
		s.Billed(fmt.Sprint(id, "-", i), transcript.Usage{Output: count})
	}
	return s
}
