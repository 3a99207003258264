package live

import (
	"fmt"

	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view/quota"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// statusAgent is the one whose status line this is.
const statusAgent = "claude"

// clientLimits are the meters that the client gives a subscriber's status line, from the first reply on.
type clientLimits struct {
	FiveHours Lenient[clientMeter] `json:"five_hour"`
	Week      Lenient[clientMeter] `json:"seven_day"`
}

type clientMeter struct {
	Used *float64 `json:"used_percentage"`
	// Resets is in seconds since 1970.
	Resets float64 `json:"resets_at"`
}

// readings returns the meters of the input that make sense.
func (in *clientInput) readings() parse.Readings {
	const highest, lastSecond = 1000, 1 << 32
	readings := parse.Readings{Session: transcript.Conversation{Agent: statusAgent, ID: in.SessionID.Value}}
	add := func(minutes int, m *clientMeter) {
		if m.Used == nil || *m.Used < 0 || *m.Used > highest {
			return
		}
		meter := transcript.Limit{Name: statusAgent, WindowMinutes: minutes, UsedPercent: *m.Used}
		if m.Resets > 0 && m.Resets < lastSecond {
			meter.Resets = transcript.Time(m.Resets) * 1000
		}
		readings.Meters = append(readings.Meters, meter)
	}
	add(transcript.FiveHourWindow, &in.Limits.Value.FiveHours.Value)
	add(transcript.WeeklyWindow, &in.Limits.Value.Week.Value)
	return readings
}

// limitParts words each meter of the input, as in "5h 62% (out 14:20)". The history may know a higher
// reading from another session, and it alone knows the pace.
func (s *statusLine) limitParts() (parts []string) {
	for _, told := range s.Input.readings().Meters {
		w := limits.Window{Used: told.UsedPercent, Resets: told.Resets}
		for _, known := range s.Windows {
			if known.Has(statusAgent, &told) {
				w.Used, w.RunsOut = max(w.Used, known.Used), known.RunsOut
			}
		}
		name, clock := "5h", quota.Clock{Now: s.Now, Zone: s.Zone}
		if told.WindowMinutes == transcript.WeeklyWindow {
			name = "7d"
		}
		switch part := name + " " + quota.Percent(w.Used); {
		case w.Resets != 0 && s.Now >= w.Resets:
			// The client repeats its last reading until there is another reply.
			parts = append(parts, name+" reset")
		case w.Used >= 100 && w.Resets != 0:
			parts = append(parts, fmt.Sprintf("%s (resets %s)", part, clock.Brief(w.Resets)))
		case w.RunsOut != 0:
			parts = append(parts, fmt.Sprintf("%s (runs out %s)", part, clock.Brief(w.RunsOut)))
		default:
			parts = append(parts, part)
		}
	}
	return parts
}
