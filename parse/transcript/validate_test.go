package transcript

import "testing"

func soundThread() *Thread {
	return &Thread{
		Settings: []Setting{{}}, Kinds: []ToolKind{{}}, Turns: []Turn{{}}, Calls: []Call{{}}, Tools: []ToolUse{{}},
		Arrivals:    []Arrival{{Ref: None}, {Calls: 1, Part: PartToolResults}},
		Compactions: []Compaction{{At: Mark{Calls: 1, Arrivals: 2}}}, Rewinds: []Rewind{{}}, Spawns: []Spawn{{}},
		Totals: []Total{{Calls: 1, Models: []ModelTotal{{}}}}, Errors: []APIError{{Turn: None}}, Messages: []Message{{}},
	}
}

func TestValidate(t *testing.T) {
	if err := soundThread().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*Thread){
		"a call's setting is number 0 of 0":     func(t *Thread) { t.Settings = nil },
		"a call's turn is number -2 of 1":       func(t *Thread) { t.Calls[0].Turn = -2 },
		"a call has a negative amount":          func(t *Thread) { t.Calls[0].Usage.CacheRead = -1 },
		"a total has a negative amount":         func(t *Thread) { t.Totals[0].Models[0].Stated = -1 },
		"a tool use's call is number 1 of 1":    func(t *Thread) { t.Tools[0].Call = 1 },
		"an arrival's label is number 0 of 0":   func(t *Thread) { t.Arrivals[0].Ref = 0 },
		"an arrival is out of order":            func(t *Thread) { t.Arrivals[0].Calls, t.Arrivals[1].Calls = 1, 0 },
		"a rewind lies before the thread":       func(t *Thread) { t.Rewinds[0].To.Arrivals = -1 },
		"a message's tool use is number 7 of 1": func(t *Thread) { t.Messages[0].Tool = 7 },
	} {
		thread := soundThread()
		spoil(thread)
		if err := thread.Validate(); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
