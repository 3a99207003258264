package timeline

import "github.com/convo/convo/parse/transcript"

// An argumentShare is the part of a reply that was one tool's arguments.
type argumentShare struct {
	account, bytes int32
	// next is the number of the reply's next share. Shares are numbered from 1, and 0 ends a list.
	next int32
}

// unknownShares stands for the list of a reply whose source does not say what it was made of.
const unknownShares = -1

// sharesOf returns the number of the first argument share of a call's reply.
func (m *Measurer) sharesOf(t *Thread, call int32) int32 {
	if t.sharesListed != m.families {
		m.listShares(t)
	}
	return m.firstShares[t.firstShare+int(call)]
}

// listShares lists the argument shares of all a thread's calls.
func (m *Measurer) listShares(t *Thread) {
	t.sharesListed, t.firstShare = m.families, len(m.firstShares)
	m.firstShares = append(m.firstShares, make([]int32, len(t.Calls))...)
	first, shares := m.firstShares[t.firstShare:], m.Accounts.arguments
	for i := range t.Tools {
		switch tool := &t.Tools[i]; {
		case tool.Call == transcript.None || first[tool.Call] == unknownShares:
		case tool.ArgumentBytes == 0:
			// Without its size, the arguments would pass for text.
			first[tool.Call] = unknownShares
		default:
			// The tool's name is a part of the reply too, and is no text.
			kind := &t.Kinds[tool.Kind]
			bytes := max(tool.ArgumentBytes, tool.ArgumentBytes+int32(len(kind.Name)))
			shares = append(shares, argumentShare{argumentAccount(kind.Bucket), bytes, first[tool.Call]})
			first[tool.Call] = int32(len(shares))
		}
	}
	m.Accounts.arguments = shares
}

// postReply books a reply's balance to its labels. Its reasoning is known in tokens, and the rest is
// shared by bytes between its tools' arguments and its text. The last label takes what rounding leaves.
func (s *Split) postReply(reply *Piece, rest Balance) {
	if reply.reasoning > 0 {
		s.postPart(reasoningAccount, &rest, reply.reasoning, reply.Tokens)
	}
	if reply.shares == unknownShares || reply.Bytes == 0 {
		s.post(reply.Account, rest)
		return
	}
	bytes := int64(reply.Bytes)
	for number := reply.shares; number > 0 && bytes > 0; {
		share := &s.accounts.arguments[number-1]
		s.postPart(share.account, &rest, int64(share.bytes), bytes)
		bytes, number = bytes-int64(share.bytes), share.next
	}
	if bytes > 0 {
		s.post(textAccount, rest)
	}
}

// postPart moves part/whole of a balance to an account.
func (s *Split) postPart(account int32, rest *Balance, part, whole int64) {
	moved := *rest
	if part < whole {
		fraction := float64(part) / float64(whole)
		moved.Tokens, moved.Cost = int64(fraction*float64(rest.Tokens)+0.5), transcript.Money(fraction*float64(rest.Cost))
		moved.Tokens, moved.Cost = min(moved.Tokens, rest.Tokens), min(moved.Cost, rest.Cost)
	}
	rest.Tokens, rest.Cost = rest.Tokens-moved.Tokens, rest.Cost-moved.Cost
	s.post(account, moved)
}
