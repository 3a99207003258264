package claude

import "github.com/convo/convo/parse/internal/jsonl"

// lastUsage is the usage that was decoded last. The client writes a line for each block of a reply
// and repeats the usage on all of them, and comparing its bytes is much quicker than decoding them.
type lastUsage struct {
	text []byte
	// usage points into names, since its line may be gone.
	usage usage
	names []byte
}

// decode consumes a usage. The result lasts until the next call.
func (l *lastUsage) decode(c *jsonl.Cursor) usage {
	isObject := c.Peek() == jsonl.KindObject
	if c.SkipKnown(l.text) {
		return l.usage
	}
	start, breaks := c.Offset(), c.LineBreaks()
	l.text, l.usage, l.names = l.text[:0], usage{}, l.names[:0]
	l.usage.decode(c)
	if isObject && c.Err() == nil && c.LineBreaks() == breaks {
		l.text = append(l.text, c.Since(start)...)
		l.usage.speed, l.usage.tier, l.usage.region = l.keep(l.usage.speed), l.keep(l.usage.tier), l.keep(l.usage.region)
	}
	return l.usage
}

func (l *lastUsage) keep(name []byte) []byte {
	l.names = append(l.names, name...)
	return l.names[len(l.names)-len(name) : len(l.names) : len(l.names)]
}
