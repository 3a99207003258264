package ledger

import (
	"fmt"

	"github.com/convo/convo/parse/transcript"
)

// A gateway may give many requests one id, or number them from 1 after each restart. A parser tells
// such requests apart within its file. This file tells them apart across files.

// A requestID is the same in every copy of a call that has the flag [transcript.ReusableID].
type requestID struct {
	// id is the half of the key that comes from the logged id alone.
	id     uint64
	time   transcript.Time
	prompt int64
}

// claimCall returns the entry that already holds a call of s, or else the number of the next entry
// and the call to put in it. That call has a new key if another request has taken its own.
func (b *builder) claimCall(s *Thread, call *transcript.Call) (claimed *transcript.Call, owner int32, taken bool) {
	keyOf := func(i int32) transcript.Key { return b.Entries[i].Call.Key }
	if call.Flags&transcript.ReusableID == 0 {
		owner, taken = b.callKeys.claim(call.Key, len(b.Entries), keyOf)
		return call, owner, taken
	}
	request := requestID{call.Key.Hi, call.Time, call.Usage.Prompt()}
	if owner, taken = b.requests[request]; taken && b.Entries[owner].Terms.Thread != s {
		return call, owner, true
	}
	owner, taken = b.callKeys.claim(call.Key, len(b.Entries), keyOf)
	if taken && b.Entries[owner].isAnotherRequest(call, s) {
		call = new(*call)
		call.Key.Lo = transcript.KeyOf(fmt.Append(nil, request)).Lo
		owner, taken = int32(len(b.Entries)), false
	}
	b.requests[request] = owner
	return call, owner, taken
}

// isAnotherRequest reports whether a call of s only shares its id with the entry's.
func (e *Entry) isAnotherRequest(call *transcript.Call, s *Thread) bool {
	a, b := &e.Call.Usage, &call.Usage
	if e.Conversation() == s.Conversation && (e.Call.Time == call.Time || s.Log || e.Terms.Thread.Log) {
		// It is another version or a log of the same file, whose counts may be less complete.
		return false
	}
	if a.Prompt() > 0 && b.Prompt() > 0 && a.Prompt() != b.Prompt() {
		return true
	}
	return e.Call.Time != call.Time && (e.Call.Flags|call.Flags)&transcript.Unfinished == 0 && a.Output != b.Output
}

// idSuffix is empty unless [builder.claimCall] gave the entry's call a new key.
func (e *Entry) idSuffix() string {
	if e.Call.Key == e.Terms.Thread.Calls[e.Index].Key {
		return ""
	}
	return fmt.Sprintf("#%08x", uint32(e.Call.Key.Lo))
}
