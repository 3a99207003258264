package transcript

import (
	"errors"
	"fmt"
)

// Validate reports the first way in which a thread breaks the rules of this package: an index
// outside its list, arrivals out of order, or a negative mark or amount. Whatever reads a
// valid thread can follow its indexes without checking them. The error quotes no transcript text.
func (t *Thread) Validate() error {
	if t == nil {
		return errors.New("a thread is missing")
	}
	v := validator{thread: t}
	v.calls()
	v.tools()
	v.context()
	v.events()
	return v.err
}

// IsNegative reports whether any count is below zero.
func (u *Usage) IsNegative() bool {
	return u.Input|u.CacheRead|u.CacheWrite5m|u.CacheWrite1h|u.Output|u.Reasoning < 0
}

// A validator keeps the first broken rule.
type validator struct {
	thread *Thread
	err    error
}

func (v *validator) require(holds bool, broken string) {
	if !holds && v.err == nil {
		v.err = errors.New(broken)
	}
}

// index checks an index into a list of count entries. lowest is [None] where that is allowed.
func (v *validator) index(what string, index, lowest int32, count int) {
	if index < lowest || int(index) >= count {
		v.outside(what, index, count)
	}
}

func (v *validator) outside(what string, index int32, count int) {
	if v.err == nil {
		v.err = fmt.Errorf("%s is number %d of %d", what, index, count)
	}
}

func (v *validator) turn(what string, index int32) { v.index(what, index, None, len(v.thread.Turns)) }

func (v *validator) marks(broken string, marks ...Mark) {
	for _, m := range marks {
		v.require(m.Calls >= 0 && m.Arrivals >= 0, broken)
	}
}

func (v *validator) calls() {
	t := v.thread
	for i := range t.Calls {
		c := &t.Calls[i]
		v.index("a call's setting", c.Setting, 0, len(t.Settings))
		v.turn("a call's turn", c.Turn)
		v.require(!c.Usage.IsNegative() && c.Stated >= 0 && c.Searches|c.ReplyBytes|c.Context >= 0, "a call has a negative amount")
	}
	for i := range t.Totals {
		total := &t.Totals[i]
		v.turn("a total's turn", total.Turn)
		v.require(total.Calls >= 0, "a total covers a negative number of calls")
		for m := range total.Models {
			v.require(!total.Models[m].Usage.IsNegative() && total.Models[m].Stated >= 0, "a total has a negative amount")
		}
	}
}

func (v *validator) tools() {
	t := v.thread
	for i := range t.Tools {
		use := &t.Tools[i]
		v.index("a tool use's kind", use.Kind, 0, len(t.Kinds))
		v.index("a tool use's call", use.Call, None, len(t.Calls))
		v.turn("a tool use's turn", use.Turn)
		v.require(use.Bytes|use.Lines|use.ArgumentBytes >= 0, "a tool use has a negative size")
	}
	for _, c := range t.Commits {
		v.index("a commit's tool use", c.Tool, 0, len(t.Tools))
	}
	for _, l := range t.Launches {
		v.index("a launch's tool use", l.Tool, 0, len(t.Tools))
	}
	for i := range t.Spawns {
		v.index("a spawn's tool use", t.Spawns[i].Tool, None, len(t.Tools))
		v.turn("a spawn's turn", t.Spawns[i].Turn)
	}
}

func (v *validator) context() {
	t, calls := v.thread, int32(0)
	for i := range t.Arrivals {
		a := &t.Arrivals[i]
		if a.Part == PartToolResults {
			v.index("a result's tool use", a.Ref, None, len(t.Tools))
		} else {
			v.index("an arrival's label", a.Ref, None, len(t.Labels))
		}
		v.require(a.Calls >= calls, "an arrival is out of order")
		v.require(a.Bytes >= 0, "an arrival has a negative size")
		calls = a.Calls
	}
	for i := range t.Turns {
		v.marks("a turn begins before the thread", t.Turns[i].At)
	}
	for i := range t.Compactions {
		v.marks("a compaction lies before the thread", t.Compactions[i].At, t.Compactions[i].Keep)
		v.turn("a compaction's turn", t.Compactions[i].Turn)
	}
	for _, r := range t.Rewinds {
		v.marks("a rewind lies before the thread", r.At, r.To)
	}
	for i := range t.Clearings {
		v.marks("a clearing lies before the thread", t.Clearings[i].At)
	}
}

func (v *validator) events() {
	t := v.thread
	for i := range t.Errors {
		v.turn("an error's turn", t.Errors[i].Turn)
	}
	for i := range t.Messages {
		m := &t.Messages[i]
		v.turn("a message's turn", m.Turn)
		v.index("a message's call", m.Call, None, len(t.Calls))
		v.index("a message's tool use", m.Tool, None, len(t.Tools))
	}
}
