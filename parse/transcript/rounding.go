package transcript

import "fmt"

const (
	minute Time = 60_000
	// roundingReach is how far a spreadsheet may move a time. It rounds to the second, or to a
	// ten-thousandth of a day, which is 8.64 seconds.
	roundingReach Time = 5000
)

// EndsMinute reports whether t is so late in its minute that rounding may move it to the next.
func (t Time) EndsMinute() bool { return t%minute >= minute-roundingReach }

// RoundingKey is the same for a call that is [KeyedByMinute] at the very end of one minute, and for a
// call with its model and usage in the next.
func (t *Thread) RoundingKey(call *Call) Key {
	u := &call.Usage
	return KeyOf(fmt.Appendf(nil, "%s/rounded/%d/%s/%d-%d", t.Agent, (call.Time+roundingReach)/minute, t.Settings[call.Setting].Model, u.Prompt(), u.Output))
}
