package parse

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/index"
)

// isUnchanged reports, without opening the source, that its entry needs no update.
func (t *tracker) isUnchanged(source *find.Source, e *index.Entry) bool {
	if e == nil || source.Info == nil || !t.isCurrent(e) {
		return false
	}
	if _, f := t.scanner.Format(e.Format); f != nil && f.Store != nil {
		return e.Digest != 0 && e.Digest == digestOfFiles(f.Store.Files(source.Full))
	}
	return e.Stat == statOf(source.Info) || isStream(*source)
}

// isCurrent reports whether reading the same bytes again would give the same entry.
func (t *tracker) isCurrent(e *index.Entry) bool {
	if t.reread || e.NoExcerpts != t.saver.NoExcerpts() {
		return false
	}
	if e.Format == "" {
		return e.Version == t.detectorVersion
	}
	_, f := t.scanner.Format(e.Format)
	return f != nil && f.Version == e.Version && e.Zone == t.zoneOf(f)
}

// hasOlderParser reports whether today's parser might read e's source differently.
func (t *tracker) hasOlderParser(e *index.Entry) bool {
	_, f := t.scanner.Format(e.Format)
	return f == nil || f.Version != e.Version
}

// zoneOf is the [index.Source.Zone] of what a format reads now.
func (t *tracker) zoneOf(f *format.Format) uint64 {
	if !f.LocalTimes {
		return 0
	}
	return t.localZone()
}

// digestOfLocalZone goes by the weekly offsets of some years, since the local zone has no name.
func digestOfLocalZone() uint64 {
	const week = 7 * 24 * time.Hour
	var offsets []byte
	for at := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); at.Year() < 2036; at = at.Add(week) {
		_, offset := at.Local().Zone()
		offsets = binary.AppendVarint(offsets, int64(offset))
	}
	return xxhash.Sum64(offsets)
}

// versionOfAll changes with any format, since a new one may recognise a file that none did before.
func versionOfAll(agents []format.Agent) int {
	sum := xxhash.New()
	for _, agent := range agents {
		for _, f := range agent.Formats {
			fmt.Fprintln(sum, f.Name, f.Version)
		}
	}
	return int(sum.Sum64() >> 33)
}

func statOf(info *find.Info) index.Stat {
	return index.Stat{Size: info.Size, Modified: info.Modified, Changed: info.Changed, Inode: info.Inode}
}

// clockTick is the longest time for which a kernel gives files the same timestamp.
const clockTick = 10 * time.Millisecond

// waitOutTick waits until any further write to a file would change its times.
func waitOutTick(stat index.Stat) {
	if age := time.Since(time.Unix(0, max(stat.Modified, stat.Changed))); age >= 0 && age < clockTick {
		time.Sleep(clockTick - age)
	}
}

// statsOf gives a zero Stat for a file that is absent. It leaves out the inode's time, which SQLite
// changes when it merely opens a log.
func statsOf(paths []string) []index.Stat {
	stats := make([]index.Stat, len(paths))
	for i, path := range paths {
		if info, err := find.Stat(path); err == nil {
			stats[i] = statOf(info)
			stats[i].Changed = 0
		}
	}
	return stats
}

// digestOfFiles changes when any of the files does. It is 0 if there are none.
func digestOfFiles(paths []string) uint64 {
	if len(paths) == 0 {
		return 0
	}
	return xxhash.Sum64(fmt.Append(nil, statsOf(paths)))
}
