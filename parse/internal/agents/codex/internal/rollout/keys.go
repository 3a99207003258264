package rollout

import (
	"bytes"

	"github.com/convo/convo/parse/transcript"
)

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

// taskKey links a spawn to its subagent by the agent path that both sides log. A path such as
// "/root/helper" recurs in other sessions, so the key includes the parent.
func taskKey(parent, agentPath string) transcript.Key {
	if agentPath == "" {
		return transcript.Key{}
	}
	return transcript.KeyOf([]byte(parent + ":" + agentPath))
}

// keyStem begins the id of a fact that has none of its own, with the thread's id and the kind of fact.
func (p *parser) keyStem(fact string) []byte {
	p.id = append(append(append(p.id[:0], p.thread.ID...), ':'), fact...)
	return p.id
}
