// Package opencode reads the records of opencode, which its forks write too, from every container
// that it has used: a tree of JSON files, two generations of database tables, events (stored or
// captured) and exports.
//
// Each container is decoded into the same messages, and an assembler makes a thread of those. Keys
// come from message ids, which every container keeps, so copies count once.
package opencode

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

// A dialect reads the records of one agent.
type dialect struct{ format.Writer }

// A reading is one source, and the agent that wrote it.
type reading struct {
	format.Writer
	format.Source
}

// formats returns a format for each container in which an agent may write this dialect.
func (d dialect) formats() []format.Format {
	const version = 5
	formats := []format.Format{
		{Name: "database", Recognises: d.isDatabase, Store: sqlite.Store(d.listSessions)},
		{Name: "tree", Recognises: d.isOwnTree, Store: tree{d.Writer}},
		{Name: "export", Recognises: isExport, Records: format.Parse[export](d.beginExport)},
		{Name: "events", Recognises: isStream, Records: format.Parse[event](d.beginStream)},
	}
	for i, f := range formats {
		container := f.Name
		f.Name, f.Version = d.Agent+"-"+container, version
		formats[i] = d.Writes("opencode-"+container, f)
	}
	return formats
}

// isOwnTree is asked about every folder of a walk, so a fork looks inside only those that it claims.
func (d dialect) isOwnTree(p format.Probe) bool {
	return p.IsDir && (d.Claims == nil || d.Claims(p) != format.Unclaimed) && isTree(p)
}

func keyOf(id string) transcript.Key { return transcript.KeyOf([]byte(id)) }
