package analyze

import (
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// LongPromptTokens is the size above which a prompt counts as very long.
const LongPromptTokens = 200_000

// longCalls sums one session's calls with very long prompts.
type longCalls struct {
	cost           transcript.Money
	count, largest int64
}

func (s *findingSums) addLongContext(p *Picked) {
	var sessions []longCalls
	for i := range int32(len(p.Family.Entries)) {
		e := &p.Family.Entries[i]
		size := timeline.PromptSize(e.Call)
		if size <= LongPromptTokens || !p.Share(i).Picked {
			continue
		}
		if sessions == nil {
			sessions = make([]longCalls, len(p.Family.Sessions))
		}
		sum := &sessions[e.Turn.Session.Index]
		sum.cost, sum.count, sum.largest = sum.cost+p.Share(i).Cost, sum.count+1, max(sum.largest, size)
	}
	for i, sum := range sessions {
		if sum.count == 0 {
			continue
		}
		session := p.Family.Sessions[i]
		s.long.cost, s.long.count = s.long.cost+sum.cost, s.long.count+int(sum.count)
		if r := p.rankOf(session.Conversation, session.Index, [4]int64{-int64(sum.cost)}); s.long.top.admits(&r) {
			top := Instance{Session: session.ID, Tokens: sum.largest, Times: sum.count}
			s.long.top.put(&r, func() Instance { return top })
		}
	}
}

func (s *findingSums) longContext() Finding {
	finding := s.long.finding(LongContext)
	finding.ShownBy = Lookup{Report: "advise"}
	return finding
}
