package lever

import (
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A cache remembers how a conversation is charged for the part of a prompt that it does not read.
// Its zero value is for a provider that charges plain input.
type cache struct{ written timeline.Lifetime }

func (c *cache) learn(u *transcript.Usage) { c.written = c.written.After(u) }

// outlives reports whether the cache is still there after a pause.
func (c *cache) outlives(from, to transcript.Time) bool {
	return timeline.Lifetime(to-from) <= max(c.written, timeline.FiveMinutes)
}

// resize gives a step a prompt of another size, of which it reads so much and writes the rest.
func (c *cache) resize(step *timeline.Step, read, size int64) {
	u := &step.Usage
	c.learn(u)
	if u.Prompt() != step.Size {
		scale(u, size, step.Size)
		step.Size = size
		return
	}
	read = min(max(0, read), size)
	// Where writes are charged apart, plain input is the tail that the client does not cache.
	input := size - read
	if c.written != 0 {
		input = min(input, u.Input)
	}
	u.CacheRead, u.Input, step.Size = read, input, size
	c.write(u, size-read-input)
}

// write sets how much a call wrote. One that wrote for both lifetimes keeps their proportion.
func (c *cache) write(u *transcript.Usage, tokens int64) {
	switch before := u.CacheWrite1h + u.CacheWrite5m; {
	case before > 0:
		u.CacheWrite1h = timeline.Portion(tokens, u.CacheWrite1h, before)
	case c.written == timeline.OneHour:
		u.CacheWrite1h = tokens
	}
	u.CacheWrite5m = tokens - u.CacheWrite1h
}
