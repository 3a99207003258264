package build

import "github.com/convo/convo/parse/transcript"

// Reach says how far back a search goes.
type Reach bool

const (
	// Near looks at the last few entries only. It suits a key that is nearly always new.
	Near Reach = false
	// Far looks at them all, through an index that is built the first time that it is needed.
	Far Reach = true
)

// FindCall returns the index of the last call with a key, or [transcript.None].
func (b *Builder) FindCall(key transcript.Key, reach Reach) int32 {
	return b.calls.find(key, reach, len(b.Calls), func(i int) transcript.Key { return b.Calls[i].Key })
}

// FindTool returns the index of the last tool use with a key, or [transcript.None].
func (b *Builder) FindTool(key transcript.Key, reach Reach) int32 {
	return b.tools.find(key, reach, len(b.Tools), func(i int) transcript.Key { return b.Tools[i].Key })
}

// FindTurn returns the index of the last turn with a key, or [transcript.None].
func (b *Builder) FindTurn(key transcript.Key, reach Reach) int32 {
	return b.turns.find(key, reach, len(b.Turns), func(i int) transcript.Key { return b.Turns[i].Key })
}

// A keyIndex covers the first entries of a list.
type keyIndex struct {
	places  map[transcript.Key]int32
	covered int
}

func (x *keyIndex) find(key transcript.Key, reach Reach, count int, keyAt func(int) transcript.Key) int32 {
	const near = 16
	if key.IsZero() {
		return transcript.None
	}
	older := max(0, count-near)
	for i := count - 1; i >= older; i-- {
		if keyAt(i) == key {
			return int32(i)
		}
	}
	if reach == Near || older == 0 {
		return transcript.None
	}
	// A parser may have taken entries off the end of the list since it was indexed.
	if x.places == nil || x.covered > count {
		*x = keyIndex{places: make(map[transcript.Key]int32, older)}
	}
	for ; x.covered < older; x.covered++ {
		x.places[keyAt(x.covered)] = int32(x.covered)
	}
	if i, ok := x.places[key]; ok && keyAt(int(i)) == key {
		return i
	}
	return transcript.None
}
