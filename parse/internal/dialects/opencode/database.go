package opencode

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

// isDatabase goes by the tables, unless the file is named after the agent. A database that has the
// agent's name, or lies in its folder, is then warned of even if it is too damaged to list its tables.
func (d dialect) isDatabase(p format.Probe) bool {
	dir, name := path.Split(p.Path)
	if strings.HasPrefix(name, d.Agent) {
		return sqlite.IsDatabase(p.Head)
	}
	if path.Base(dir) == d.Agent {
		foreign, _ := sqlite.Inspect(p, func(db *sqlite.Snapshot) bool { // one that cannot be opened is not foreign
			tables, err := readSchema(db)
			return err == nil && !holdsSessions(tables)
		})
		return sqlite.IsDatabase(p.Head) && !foreign
	}
	return sqlite.Matches(p, func(db *sqlite.Snapshot) bool {
		tables, err := readSchema(db)
		return err == nil && holdsSessions(tables)
	})
}

// listSessions gives a part for each session. A database may hold the tables of several generations at once.
func (d dialect) listSessions(db *sqlite.Snapshot, src format.Source) ([]sqlite.Part, error) {
	tables, err := readSchema(db)
	if err != nil || !holdsSessions(tables) {
		return nil, err
	}
	sessions, err := readCatalog(db, tables)
	var parts []sqlite.Part
	for _, id := range slices.Sorted(maps.Keys(sessions)) {
		read := func(into *transcript.Transcript) error {
			r := rowReader{db: db, tables: tables, entry: sessions[id], out: into}
			return r.read(reading{d.Writer, src})
		}
		parts = append(parts, sqlite.Part{Name: id, Token: tokenOf(sessions[id].state), Read: read})
	}
	return parts, err
}
