package openclaw

import (
	"bytes"
	"database/sql"
	"errors"

	"github.com/klauspost/compress/zstd"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

// largestValue is the most that a compressed entry or archive may expand to.
const largestValue = 1 << 30

var errPacking = errors.New("a compressed value is damaged, or expands to over 1 GiB")

// An entryReader gives the entries of one session to the dialect's parser.
type entryReader struct {
	id     string
	into   *transcript.Transcript
	reader format.Reader
	batch  format.Batch
	zstd   *zstd.Decoder
}

func newEntryReader(records format.Records, src format.Source, id string, into *transcript.Transcript) (*entryReader, error) {
	// A session without a header takes its id from the path.
	src.Path = "sqlite::" + id + ":"
	reader, err := records.Begin(src, into, nil)
	if err != nil {
		return nil, err
	}
	// With a concurrency of one it starts no goroutine, and so needs no closing.
	unpacker, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(largestValue))
	return &entryReader{id: id, into: into, reader: reader, batch: reader.NewBatch(), zstd: unpacker}, err
}

func (r *entryReader) add(entry []byte) {
	if len(bytes.TrimSpace(entry)) == 0 {
		return
	}
	if err := r.batch.Decode(jsonl.NewCursor(entry), 0); err != nil {
		r.warn(err)
	}
	r.batch.Fold()
}

// unpack returns a value that may be compressed. Of a damaged one it returns what could be read.
func (r *entryReader) unpack(value []byte) []byte {
	var frame zstd.Header
	if frame.Decode(value) != nil {
		return value
	}
	plain, err := r.zstd.DecodeAll(value, nil)
	if err != nil {
		r.warn(errPacking)
	}
	return plain
}

func (r *entryReader) warn(err error) {
	r.into.Warn("bad_record", "an entry of session "+r.id+": "+err.Error(), 0)
}

func (r *entryReader) close() error {
	_, err := r.reader.Save()
	return err
}

func (d *database) readEvents(id string, r *entryReader) error {
	value := "event_json"
	if d.tables.Has(tableEvents, "event_zstd") {
		value = "coalesce(event_json, event_zstd)"
	}
	var entry sql.RawBytes
	return d.db.Each(sqlite.Ask("SELECT "+value+" FROM "+tableEvents+" WHERE session_id = ? ORDER BY seq", id), func() error {
		r.add(r.unpack(entry))
		return nil
	}, &entry)
}

func (d *database) readArchive(selection sqlite.Query, r *entryReader) error {
	var archive sql.RawBytes
	return d.db.Each(selection, func() error {
		for line := range bytes.Lines(r.unpack(archive)) {
			r.add(line)
		}
		if len(r.into.Threads) == 0 {
			r.warn(errors.New("its archive holds no entry in a known format"))
		}
		return nil
	}, &archive)
}
