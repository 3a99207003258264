package codex

import (
	"bytes"
	"strconv"

	"github.com/convo/convo/parse/transcript"
)

// A keySet tells apart facts whose content is equal, by which occurrence each is. It is filled from
// the thread only when it is asked, so it is never saved.
type keySet struct {
	// repeats holds the low half of every key that is taken, and how many repeats of it are known.
	repeats map[uint64]int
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
		s.repeats = make(map[uint64]int, count)
	}
	for ; s.indexed < count; s.indexed++ {
		s.repeats[keyAt(s.indexed).Lo] += 0
	}
	stem, key := len(id), first
	for {
		if _, taken := s.repeats[key.Lo]; !taken {
			return id, key
		}
		s.repeats[first.Lo]++
		id = strconv.AppendInt(append(id[:stem], '#'), int64(s.repeats[first.Lo]+1), 10)
		key = transcript.KeyOf(id)
	}
}

// isOpenAIResponse tells OpenAI's own response ids, which are unique. A gateway may repeat its ids.
func isOpenAIResponse(id []byte) bool {
	const shortest = 48
	digits, ok := bytes.CutPrefix(id, []byte("resp_"))
	return ok && len(digits) >= shortest && len(bytes.TrimLeft(digits, "0123456789abcdef")) == 0
}

// isNumbered tells the ids of a provider that counts its tool calls, such as "call_0" or
// "functions.shell:1", from random ones. The count starts again in each response or conversation.
func isNumbered(id []byte) bool {
	const mostDigits = 4
	stem := bytes.TrimRight(id, "0123456789")
	digits := len(id) - len(stem)
	return digits > 0 && digits <= mostDigits && (len(stem) == 0 || bytes.ContainsAny(stem[len(stem)-1:], "_:-."))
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
