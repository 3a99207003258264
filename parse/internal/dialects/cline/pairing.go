package cline

import (
	"cmp"
	"sort"
	"strings"
)

// pairReplies gives each reply in the conversation to the request that it answered. It returns the
// messages before the first reply.
func (t *task) pairReplies() (opening []*message) {
	var latest *message
	var named string
	next := 0
	for i := range t.folder.conversation {
		switch m := &t.folder.conversation[i]; {
		case m.IsSummary:
		case m.Role == "assistant":
			m.model, m.place, latest = named, i, m
			if at := t.requestOf(m, next); at >= 0 {
				t.requests[at].replies, next = append(t.requests[at].replies, m), at+1
			}
		case m.Role == "user" && latest == nil:
			opening, named = append(opening, m), cmp.Or(modelIn(m.details()), named)
		case m.Role == "user":
			latest.answers, named = append(latest.answers, m), cmp.Or(modelIn(m.details()), named)
		}
	}
	return opening
}

// requestOf returns the index of the last request that began before a reply, or -1 if the task has
// none. A reply without a time goes to the first request, from next on, that can have had one.
func (t *task) requestOf(reply *message, next int) int {
	if reply.Timestamp != 0 {
		later := sort.Search(len(t.requests), func(i int) bool { return t.requests[i].Timestamp > reply.Timestamp })
		return min(max(later, 1), len(t.requests)) - 1
	}
	text, _ := reply.Content.Flatten()
	wasCut := strings.Contains(text, "[Response interrupted by")
	for ; next < len(t.requests); next++ {
		if b := &t.requests[next].bill; b.hasTokens() || b.CancelReason != "" && wasCut || !t.hasTokens && b.CancelReason == "" {
			return next
		}
	}
	return len(t.requests) - 1
}

// nameModels gives a model to each entry that names none. Cline has it in the task's metadata. Roo Code
// has it only in the message that a request sent, which it saves just after the request's entry.
func (t *task) nameModels() {
	var naming []*message
	for i := range t.folder.conversation {
		if m := &t.folder.conversation[i]; m.Timestamp != 0 && modelIn(m.details()) != "" {
			naming = append(naming, m)
		}
	}
	var latest model
	for _, e := range t.entries {
		if e.Model.ID == "" && e.Say == requestStarted {
			e.Model = cmp.Or(t.folder.modelAt(e.Timestamp), model{ID: e.modelSent(naming)})
		}
		latest = cmp.Or(e.Model, latest)
		e.Model = latest
	}
}

// modelSent returns the model that the message of a request names, or "".
func (e *entry) modelSent(naming []*message) string {
	if at := sort.Search(len(naming), func(i int) bool { return naming[i].Timestamp >= e.Timestamp }); at < len(naming) {
		return modelIn(naming[at].details())
	}
	if len(e.replies) > 0 && e.replies[0].model != "" {
		return e.replies[0].model
	}
	return modelIn(detailsIn(e.bill.Request))
}
