package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// To resume a task folder, Cline copies its conversation into a session with the same id, and puts the
// task's whole usage on the last reply of that copy. That reply has no time.

// copiedFromTask returns how many messages at the start are such a copy.
func (c *conversation) copiedFromTask() int {
	opening, _ := c.messages[0].Content.Flatten()
	// A fork of such a session, or its file alone, is known by how a task begins.
	if !c.manifest.resumesTask() && (c.hasManifest && !c.Forked || !strings.HasPrefix(opening, "<task>")) {
		return 0
	}
	return 1 + slices.IndexFunc(c.messages, func(m message) bool { return m.Metrics != nil && m.Timestamp == 0 })
}

// inherit puts a copied message into the context. Its prompts and tools count in the task folder.
func (c *conversation) inherit(m *message) {
	size := 0
	for i := range m.Content {
		size += len(m.Content[i].Text) + len(m.Content[i].Input) + len(m.Content[i].Result)
	}
	c.Arrive(transcript.PartInjected, "resumed task", size, 0)
}

// taskSum returns the task's usage as a log that ends where the session begins. Such a log yields to
// the task folder, if that is read too.
func (c *conversation) taskSum(last *message) *transcript.Thread {
	began, _ := strconv.ParseInt(c.ID, 10, 64) // A task's id is the time at which it began.
	end := cmp.Or(c.Start, c.document.UpdatedAt.Time(), c.manifest.StartedAt.Time())
	at := cmp.Or(format.PlausibleTime(began), c.manifest.StartedAt.Time(), end)
	b := build.New(c.src, &transcript.Thread{Agent: name, ID: c.ID, CWD: c.CWD, Log: true, Start: at, End: end})
	sum := transcript.Call{Time: at, Usage: last.Metrics.usage(), Stated: format.Dollars(last.Metrics.Cost), Grain: transcript.GrainSession}
	b.AddCall(sum, []byte(name+"/"+c.ID+"/task"), transcript.Setting{Model: cmp.Or(last.Model.ID, c.manifest.Model)})
	return b.Thread
}
