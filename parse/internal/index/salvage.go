package index

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// Salvaged is what is sound in a damaged history.
type Salvaged struct {
	// Entries are stored nowhere, and hold their texts in memory. They are [Outdated], since some
	// of those texts may be lost. The newest comes first.
	Entries   []*Entry
	Forgotten []transcript.Key
	// HadForgotten is true if an entry shows that some conversation was forgotten.
	HadForgotten bool
}

// Salvage returns whatever passes its checksum in a damaged history.
func Salvage(path string) (Salvaged, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return Salvaged{}, err
	}
	rows := rawRows(file)
	slices.SortStableFunc(rows, func(a, b rawRow) int { return cmp.Compare(a.id, b.id) })

	// Rows do not name their table, so each is tried as whatever has its columns.
	var saved Salvaged
	var heads []rawRow
	pages, pieces := make(rawPages), make(map[int64][][]byte)
	for _, row := range rows {
		switch {
		case row.columns == 2:
			pages[row.id] = append(pages[row.id], row.data)
			saved.Forgotten = append(saved.Forgotten, forgottenIn(row.data)...)
		case row.first != 0:
			pieces[row.first] = append(pieces[row.first], row.data)
		default:
			heads = append(heads, row)
		}
	}
	for _, head := range slices.Backward(heads) {
		if e, err := decodeBody(append(slices.Clip(head.data), slices.Concat(pieces[head.id]...)...)); err == nil {
			saved.add(e, pages)
		}
	}
	return saved, nil
}

// forgottenIn returns the keys in a row of the table of forgotten conversations, and none for any other row.
func forgottenIn(data []byte) []transcript.Key {
	var keys []transcript.Key
	if decode(data, &keys, (*coder).keys) != nil || !bytes.Equal(encode(&keys, (*coder).keys, nil), data) {
		return nil
	}
	return keys
}

func (s *Salvaged) add(e *Entry, pages rawPages) {
	threads := e.Transcript.Threads
	if len(threads) == 0 {
		s.HadForgotten = s.HadForgotten || e.Transcript.Path == ""
		return
	}
	for i, thread := range threads {
		thread.IDs = rawPool[transcript.ID](pages, e.pools[i].ids)
		thread.Texts = rawPool[transcript.Text](pages, e.pools[i].texts)
	}
	saved := NewEntry(e.Source, e.Transcript)
	saved.Version, saved.Offset, saved.Line, saved.EarlierCosts = Outdated, 0, 0, e.EarlierCosts
	s.Entries = append(s.Entries, saved)
}

// rawPages has the rows that may be pages, by their ids.
type rawPages map[int64][][]byte

func rawPool[R reference](rows rawPages, pages []page) transcript.Pool[R] {
	return transcript.StoredPool[R](len(pages), func(index int) []byte {
		p := pages[index]
		if i := slices.IndexFunc(rows[p.row], p.begins); i >= 0 {
			return slices.Clip(rows[p.row][i][:p.size])
		}
		return []byte{}
	})
}
