package timeline

import "github.com/convo/convo/parse/transcript"

// NextSize estimates the prompt that would be sent next in the thread whose timeline was just walked:
// what the last compaction, rewind or clearing left, and what has arrived since.
func (m *Measurer) NextSize() int64 {
	// The part "startup" is whatever the source did not itemise in a first prompt. More than this is no
	// system prompt, but a conversation that was carried over, and a compaction does not keep that.
	const largestStartup = 40_000
	p := &m.prompt
	known, bytes, _ := p.waiting.weigh()
	size := p.size + known + p.waiting.estimate(bytes)
	for i := 0; p.compacted && i < len(p.sent); i++ {
		if p.sent[i].Part == transcript.PartStartup {
			size -= max(0, p.sent[i].Tokens-largestStartup)
		}
	}
	return size
}
