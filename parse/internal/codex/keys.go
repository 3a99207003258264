package codex

import (
	"strconv"

	"github.com/convo/convo/parse/transcript"
)

// A keySet tells apart facts whose content is equal, by which occurrence each is. It is filled from
// the thread only when it is asked, so it is never saved.
type keySet struct {
	// repeats holds every key that is taken, and how many repeats of it are known.
	repeats map[transcript.Key]int
	indexed int
}

// claim returns id, with a number added if its key is taken, and its key. The facts so far are
// count in number, and the caller adds the new one before it claims again.
func (s *keySet) claim(id []byte, count int, keyAt func(int) transcript.Key) ([]byte, transcript.Key) {
	first := transcript.KeyOf(id)
	if count == 0 {
		return id, first
	}
	if s.repeats == nil {
		s.repeats = make(map[transcript.Key]int, count)
	}
	for ; s.indexed < count; s.indexed++ {
		s.repeats[keyAt(s.indexed)] += 0
	}
	stem, key := len(id), first
	for {
		if _, taken := s.repeats[key]; !taken {
			return id, key
		}
		s.repeats[first]++
		id = strconv.AppendInt(append(id[:stem], '#'), int64(s.repeats[first]+1), 10)
		key = transcript.KeyOf(id)
	}
}

const uuidLength = 36

// isUUID tells a real id from one that a migration invented, such as "rollout-3".
func isUUID(id []byte) bool {
	return len(id) == uuidLength && id[8] == '-' && id[13] == '-' && id[18] == '-' && id[23] == '-'
}

// taskKey is what a parent and its subagent both know of the subagent. Every session has a
// "/root/helper" of its own, so the parent is a part of it.
func taskKey(parent, agentPath string) transcript.Key {
	if agentPath == "" {
		return transcript.Key{}
	}
	return transcript.KeyOf([]byte(parent + ":" + agentPath))
}
