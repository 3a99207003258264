package analyze_test

import (
	"fmt"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// What a token of the test models costs, in nano-dollars.
const (
	inputRate   = 1000
	readRate    = 100
	write5mRate = 1250
	write1hRate = 2000
	outputRate  = 5000
)

const (
	second = transcript.Time(1000)
	minute = 60 * second
	hour   = 60 * minute
	// noon is 2026-06-10T12:00:00Z.
	noon = transcript.Time(1_781_092_800_000)
)

func options(t testing.TB) analyze.Options {
	t.Helper()
	const rates = "input = 1\noutput = 5\ncache_read = 0.1\ncache_write_5m = 1.25\ncache_write_1h = 2\n"
	table, err := price.Load(price.Options{Overrides: []price.File{{Name: "test.toml", Data: []byte("[prices.one]\n" + rates + "[prices.two]\n" + rates)}}})
	if err != nil {
		t.Fatal(err)
	}
	return analyze.Options{Prices: table}
}

// A script writes a thread the way a parser would, one second a step.
type script struct {
	*transcript.Thread
	now     transcript.Time
	setting transcript.Setting
	// cached is the size of the last prompt.
	cached int64
}

func session(id string) *script {
	return &script{Thread: &transcript.Thread{Agent: "test", ID: id, CWD: "/work/shop"}, now: noon, setting: transcript.Setting{Model: "one"}}
}

// subagent starts a subagent from the parent's last tool use.
func (s *script) subagent(id string) *script {
	s.Spawns = append(s.Spawns, transcript.Spawn{Thread: id, Tool: int32(len(s.Tools) - 1), Turn: s.turn(), Time: s.now, Type: "helper", Started: true})
	child := session(id)
	child.Subagent, child.Session, child.now = true, s.ID, s.now
	return child
}

func key(id string) transcript.Key { return transcript.KeyOf([]byte(id)) }

func (s *script) turn() int32 { return int32(len(s.Turns) - 1) }

func (s *script) tick() transcript.Time {
	s.now += second
	s.Touch(s.now)
	if len(s.Turns) > 0 {
		s.Turns[s.turn()].Extend(s.now, false)
	}
	return s.now
}

func (s *script) wait(d transcript.Time) *script {
	s.now += d - second
	return s
}

func (s *script) arrive(part transcript.Part, label string, bytes int32, flags transcript.ArrivalFlags) *script {
	s.Arrivals = append(s.Arrivals, transcript.Arrival{Calls: int32(len(s.Calls)), Bytes: bytes, Ref: s.AddLabel(label), Part: part, Flags: flags})
	return s
}

// prompt begins a turn. At 3.6 bytes a token, its 360 bytes are 100 tokens.
func (s *script) prompt(text string) *script {
	s.Turns = append(s.Turns, transcript.Turn{
		Key: key(text), Start: s.now + second, At: s.Here(), Position: int64(len(s.Turns) * 10), Prompt: s.Texts.Add([]byte(text)),
	})
	s.tick()
	return s.arrive(transcript.PartPrompts, "", 360, 0)
}

// call reads the last prompt from the cache and writes the rest.
func (s *script) call(id string, prompt, output int64) *script {
	read := min(s.cached, prompt)
	return s.billed(id, transcript.Usage{CacheRead: read, CacheWrite5m: prompt - read, Output: output})
}

func (s *script) billed(id string, usage transcript.Usage) *script {
	s.Calls = append(s.Calls, transcript.Call{
		Key: key(id), ID: s.IDs.Add([]byte(id)), Time: s.tick(), Usage: usage, Setting: s.AddSetting(s.setting), Turn: s.turn(),
	})
	s.cached = usage.Prompt()
	return s
}

func (s *script) last() *transcript.Call { return &s.Calls[len(s.Calls)-1] }

// tool has the last call invoke a tool, whose result is so many bytes.
func (s *script) tool(id string, bucket transcript.Bucket, label string, bytes int32) *script {
	s.Arrivals = append(s.Arrivals, transcript.Arrival{Calls: int32(len(s.Calls)), Bytes: bytes, Ref: int32(len(s.Tools)), Part: transcript.PartToolResults})
	s.Tools = append(s.Tools, transcript.ToolUse{
		Key: key(id), ID: s.IDs.Add([]byte(id)), Summary: s.Texts.Add([]byte(label)), Time: s.tick(), Call: int32(len(s.Calls) - 1), Turn: s.turn(),
		Kind: s.AddKind(transcript.ToolKind{Name: bucket.String(), Bucket: bucket, Label: label}), Bytes: bytes, Flags: transcript.Answered,
	})
	return s
}

func (s *script) bash(id string, bytes int32) *script {
	return s.tool(id, transcript.BucketBash, "go", bytes)
}

func (s *script) compact(keep transcript.Mark, summaryBytes int32) *script {
	s.Compactions = append(s.Compactions, transcript.Compaction{
		Key: key(fmt.Sprint("compaction", s.now)), Time: s.tick(), At: s.Here(), Keep: keep, Turn: s.turn(), Trigger: transcript.TriggerAuto,
	})
	s.cached = 0
	return s.arrive(transcript.PartSummary, "", summaryBytes, 0)
}

func (s *script) clearResults(ids ...string) *script {
	clearing := transcript.Clearing{At: s.Here()}
	for _, id := range ids {
		clearing.Tools = append(clearing.Tools, key(id))
	}
	s.Clearings = append(s.Clearings, clearing)
	return s
}

func sources(scripts ...*script) []*transcript.Transcript {
	all := make([]*transcript.Transcript, len(scripts))
	for i, s := range scripts {
		all[i] = &transcript.Transcript{Path: fmt.Sprintf("%s-%d.jsonl", s.ID, i), Threads: []*transcript.Thread{s.Thread}}
	}
	return all
}

func ledgerOf(t testing.TB, scripts ...*script) *analyze.Ledger {
	t.Helper()
	return analyze.New(sources(scripts...), options(t))
}

// pick selects calls, and holds every view that a test makes to the rule that all splits add up.
func pick(t testing.TB, l *analyze.Ledger, filter analyze.Filter) *analyze.View {
	t.Helper()
	v, err := l.Select(filter)
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range sumFaults(v) {
		t.Error(fault)
	}
	return v
}

func viewOf(t testing.TB, scripts ...*script) *analyze.View {
	t.Helper()
	return pick(t, ledgerOf(t, scripts...), analyze.Filter{})
}

func where(dimension, value string) analyze.Filter {
	return analyze.Filter{Where: []analyze.Condition{{Dimension: dimension, Value: value}}}
}

func all[T any](rows analyze.Rows[T]) []T {
	list := make([]T, rows.Len)
	for i := range list {
		list[i] = rows.At(i)
	}
	return list
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func resultOf(t testing.TB, v *analyze.View, id string) analyze.Result {
	t.Helper()
	for _, r := range all(v.Results()) {
		if r.ID == id {
			return r
		}
	}
	t.Fatalf("there is no result %s", id)
	return analyze.Result{}
}

func partOf(v *analyze.View, part string) analyze.ContextShare {
	for _, row := range v.Parts() {
		if row.Part == part {
			return row
		}
	}
	return analyze.ContextShare{}
}
