package claude

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

func (c *conversation) findSpawn(matches func(*transcript.Spawn) bool) *transcript.Spawn {
	spawns := c.thread.Spawns
	for i := len(spawns) - 1; i >= max(0, len(spawns)-searchReach); i-- {
		if matches(&spawns[i]) {
			return &spawns[i]
		}
	}
	return nil
}

func (c *conversation) findCall(key transcript.Key, far bool) int32 {
	return find(&c.calls, c.thread.Calls, func(call *transcript.Call) transcript.Key { return call.Key }, key, far)
}

func (c *conversation) findTool(key transcript.Key, far bool) int32 {
	return find(&c.tools, c.thread.Tools, func(use *transcript.ToolUse) transcript.Key { return use.Key }, key, far)
}

func (c *conversation) findTurn(key transcript.Key, far bool) int32 {
	return find(&c.turns, c.thread.Turns, func(turn *transcript.Turn) transcript.Key { return turn.Key }, key, far)
}

// A keyIndex covers the first entries of a list.
type keyIndex struct {
	places  map[transcript.Key]int32
	covered int
}

// find returns the index of key in list, or [transcript.None]. What is sought is nearly always among
// the last entries or else new, so the rest is indexed only when the caller has reason to look far.
func find[T any](index *keyIndex, list []T, keyOf func(*T) transcript.Key, key transcript.Key, far bool) int32 {
	const near = 16
	if key.IsZero() {
		return transcript.None
	}
	older := max(0, len(list)-near)
	for i := range slices.Backward(list[older:]) {
		if keyOf(&list[older+i]) == key {
			return clamp(older + i)
		}
	}
	if !far || older == 0 {
		return transcript.None
	}
	if index.places == nil {
		index.places = make(map[transcript.Key]int32, older)
	}
	for ; index.covered < older; index.covered++ {
		index.places[keyOf(&list[index.covered])] = clamp(index.covered)
	}
	if i, ok := index.places[key]; ok {
		return i
	}
	return transcript.None
}
