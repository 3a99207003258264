package record

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// accountLimit is the name of the account's own meters.
const accountLimit = "claude"

// meterNamed returns the meter that the client calls "five_hour", "seven_day" or, for one family
// of models, such as "seven_day_opus". Anything else, such as "overage", is no window.
func meterNamed(name string) (transcript.Limit, bool) {
	switch name {
	case "five_hour":
		return transcript.Limit{Name: accountLimit, WindowMinutes: transcript.FiveHourWindow}, true
	case "seven_day":
		return transcript.Limit{Name: accountLimit, WindowMinutes: transcript.WeeklyWindow}, true
	case "seven_day_opus", "seven_day_sonnet":
		model := strings.TrimPrefix(name, "seven_day_")
		return transcript.Limit{Name: model, Model: model, WindowMinutes: transcript.WeeklyWindow}, true
	}
	return transcript.Limit{}, false
}

// decodeLimits reads a saved log's rate_limit_info: the window that is nearest to its limit and, from
// later clients, a list of all of them.
func decodeLimits(c *jsonl.Cursor) (meters []transcript.Limit) {
	var nearest limitEvent
	for key := range c.Fields() {
		if string(key) != "unifiedWindows" {
			nearest.decodeField(c, key)
			continue
		}
		for name := range c.Fields() {
			listed := limitEvent{name: string(name)}
			for key := range c.Fields() {
				listed.decodeField(c, key)
			}
			meters = listed.addTo(meters)
		}
	}
	return nearest.addTo(meters)
}

// A limitEvent is what a saved log says of one window. If it only says that the request was allowed, it is no reading.
type limitEvent struct {
	name   string
	used   float64
	isRead bool
	resets transcript.Time
}

func (e *limitEvent) decodeField(c *jsonl.Cursor, key []byte) {
	switch string(key) {
	case "rateLimitType":
		e.name = c.String().String()
	case "resetsAt":
		e.resets = format.PlausibleTime(number(c) * 1000)
	case "status":
		if c.String().Is("rejected") {
			e.used, e.isRead = max(e.used, 100), true
		}
	case "utilization":
		if c.Peek() == jsonl.KindNumber {
			e.used, e.isRead = max(e.used, c.Float()*100), true
		}
	}
}

// addTo keeps the higher reading of a meter that the event gives twice.
func (e *limitEvent) addTo(meters []transcript.Limit) []transcript.Limit {
	meter, isMeter := meterNamed(e.name)
	if !isMeter || !e.isRead {
		return meters
	}
	for i := range meters {
		if meters[i].Name == meter.Name && meters[i].WindowMinutes == meter.WindowMinutes {
			meters[i].UsedPercent = max(meters[i].UsedPercent, e.used)
			return meters
		}
	}
	meter.UsedPercent, meter.Resets = e.used, e.resets
	return append(meters, meter)
}

// limitHit fits "You've hit your session limit · resets 1:20am (America/Toronto)", "Opus weekly limit
// reached ∙ resets Oct 6, 3am" and "Claude AI usage limit reached|1750000000". It is compiled when first needed.
var limitHit = sync.OnceValue(func() *regexp.Regexp {
	const (
		meter = `^(?:You.ve hit your ([\w -]*?) ?limit|([\w -]*?) ?limit reached)`
		reset = `(?:\|(\d{10})|\W+resets ([\w ,:]+?[ap]m)(?: \(([\w/+-]+)\))?)`
	)
	return regexp.MustCompile(meter + reset)
})

// LimitHit returns the meter that a synthetic reply says is used up. at is the reply's time.
func LimitHit(said string, at transcript.Time) (transcript.Limit, bool) {
	parts := limitHit().FindStringSubmatch(said)
	if parts == nil || at == 0 {
		return transcript.Limit{}, false
	}
	seconds, _ := strconv.ParseInt(parts[3], 10, 64) // It is ten digits, or absent.
	resets := cmp.Or(format.PlausibleTime(seconds*1000), nextTime(parts[4], parts[5], at))
	meter, isMeter := meterNamed(meterCalled(strings.ToLower(parts[1]+parts[2]), at, resets))
	meter.UsedPercent, meter.Resets = 100, resets
	return meter, isMeter
}

// meterCalled turns the words of a reply into the client's name for a meter. Where they name none,
// only the weekly one can reset more than five hours later.
func meterCalled(words string, at, resets transcript.Time) string {
	switch words {
	case "session", "5-hour":
		return "five_hour"
	case "weekly":
		return "seven_day"
	case "opus", "opus weekly", "sonnet", "sonnet weekly":
		return "seven_day_" + strings.TrimSuffix(words, " weekly")
	case "", "usage", "claude ai usage":
		if resets > at+transcript.FiveHourWindow*60_000 {
			return "seven_day"
		} else if resets != 0 {
			return "five_hour"
		}
	}
	return ""
}

// nextTime returns the first moment after another that a clock in a zone shows as text, which may
// begin with a date. Without a zone it is unknown, since the file may be from anywhere.
func nextTime(text, zoneName string, after transcript.Time) transcript.Time {
	zone, err := time.LoadLocation(zoneName)
	if err != nil || zoneName == "" || zoneName == "Local" {
		return 0
	}
	now := time.UnixMilli(int64(after)).In(zone)
	text = strings.NewReplacer(",", "", " at ", " ").Replace(text)
	for _, date := range [...]string{"", "Jan 2 ", "Jan 2 2006 "} {
		for _, clock := range [...]string{"3pm", "3:04pm"} {
			if said, err := time.Parse(date+clock, text); err == nil {
				return transcript.Time(nextLike(said, date != "", now).UnixMilli())
			}
		}
	}
	return 0
}

// nextLike returns the next moment with the clock time of said and, if it is dated, its month and day.
func nextLike(said time.Time, dated bool, now time.Time) time.Time {
	year, month, day := now.Date()
	if dated {
		month, day = said.Month(), said.Day()
	}
	// The reply leaves out the seconds, so a reset within the present minute is not yet past.
	switch next := time.Date(year, month, day, said.Hour(), said.Minute(), 0, 0, now.Location()); {
	case next.After(now.Add(-time.Minute)):
		return next
	case dated:
		return next.AddDate(1, 0, 0)
	default:
		return next.AddDate(0, 0, 1)
	}
}
