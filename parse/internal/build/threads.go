package build

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Threads keeps a builder for each thread of a source whose records name their threads.
type Threads struct {
	src   format.Source
	into  *transcript.Transcript
	agent string
	byID  map[string]*Builder
}

// NewThreads carries on from the threads that a transcript has. Those that it adds are the agent's.
func NewThreads(src format.Source, into *transcript.Transcript, agent string) *Threads {
	all := &Threads{src: src, into: into, agent: agent, byID: map[string]*Builder{}}
	for _, t := range into.Threads {
		all.byID[t.ID] = New(src, t)
	}
	return all
}

// Named returns the builder of the thread with an id, and adds the thread if it is new.
func (all *Threads) Named(id string) *Builder {
	b := all.byID[id]
	if b == nil {
		b = New(all.src, &transcript.Thread{Agent: all.agent, ID: id})
		all.byID[id], all.into.Threads = b, append(all.into.Threads, b.Thread)
	}
	return b
}
