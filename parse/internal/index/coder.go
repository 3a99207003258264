package index

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/convo/convo/parse/transcript"
)

// A coder writes or reads a blob. One function for each struct lists its fields for both
// directions, so the two cannot drift apart.
//
// A blob is the size of its text, the text of all its strings, one record, and a checksum. A record
// is a size and then fields. Fields are only ever added at the end of a record: those that an old
// blob lacks read as zero, and those that a newer blob adds are skipped.
type coder struct {
	reading bool
	data    []byte
	// at is the next byte to read, and end that of the record being read.
	at, end int
	block   block
	*shared
}

// shared is what the coders of one blob have in common.
type shared struct {
	written []byte
	text    string
	broken  atomic.Bool
	workers sync.WaitGroup
}

const (
	checksumSize = 8
	// longSection is the size from which a section is worth a goroutine of its own.
	longSection = 256 << 10
)

// encode returns the blob of value, which overwrites room as far as that goes.
func encode[T any](value *T, fields func(*coder, *T), room []byte) []byte {
	c := coder{data: room[:0], shared: new(shared)}
	record(&c, value, fields)
	head := binary.AppendUvarint(nil, uint64(len(c.written)))
	return seal(slices.Insert(c.data, 0, append(head, c.written...)...))
}

func seal(body []byte) []byte { return binary.LittleEndian.AppendUint64(body, xxhash.Sum64(body)) }

func isSealed(blob []byte) bool {
	return len(blob) > checksumSize && checksumOf(blob) == xxhash.Sum64(blob[:len(blob)-checksumSize])
}

func checksumOf(blob []byte) uint64 { return binary.LittleEndian.Uint64(blob[len(blob)-checksumSize:]) }

// decode fills value, which must be zero. It keeps no reference to blob.
func decode[T any](blob []byte, value *T, fields func(*coder, *T)) error {
	return decodeWith(newDecoder(), blob, value, fields)
}

func newDecoder() *coder { return &coder{reading: true, shared: new(shared)} }

// decodeWith is decode with a decoder that may be used again, unless it fails.
func decodeWith[T any](c *coder, blob []byte, value *T, fields func(*coder, *T)) error {
	if !isSealed(blob) {
		return errChecksum
	}
	c.data, c.at, c.end = blob, 0, len(blob)-checksumSize
	size := c.size()
	c.text = string(blob[c.at:][:size])
	c.at += size
	record(c, value, fields)
	c.workers.Wait()
	if c.broken.Load() {
		return errMalformed
	}
	return nil
}

func (c *coder) fail() {
	c.broken.Store(true)
	c.at = c.end
}

// uvarint reads 0 at the end of a record.
func (c *coder) uvarint() uint64 {
	if c.at < c.end && c.data[c.at] < 0x80 {
		c.at++
		return uint64(c.data[c.at-1])
	}
	value, size := binary.Uvarint(c.data[c.at:c.end])
	if size <= 0 && c.at < c.end {
		c.fail()
		return 0
	}
	c.at += size
	return value
}

func (c *coder) varint() int64 {
	zigzag := c.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// size reads a number of bytes or items, which cannot be more than the bytes that are left.
func (c *coder) size() int {
	size := c.uvarint()
	if size > uint64(c.end-c.at) {
		c.fail()
		return 0
	}
	return int(size)
}

// begin leaves room for a size, which finish fills in.
func (c *coder) begin() (start int) {
	c.data = append(c.data, 0)
	return len(c.data)
}

func (c *coder) finish(start int) {
	var room [binary.MaxVarintLen64]byte
	size := binary.AppendUvarint(room[:0], uint64(len(c.data)-start))
	c.data[start-1] = size[0]
	if len(size) > 1 {
		c.data = slices.Insert(c.data, start, size[1:]...)
	}
}

func record[T any](c *coder, value *T, fields func(*coder, *T)) {
	if !c.reading {
		start := c.begin()
		fields(c, value)
		c.finish(start)
		return
	}
	size, outer := c.size(), c.end
	c.end = c.at + size
	fields(c, value)
	c.at, c.end = c.end, outer
}

// section codes a size and then, unless it is empty, its content. The size lets a long section be
// read while the rest of the blob is.
func section(c *coder, content func(*coder), empty bool) {
	if !c.reading {
		start := c.begin()
		if !empty {
			content(c)
		}
		c.finish(start)
		return
	}
	size, outer := c.size(), c.end
	c.end = c.at + size
	if size >= longSection {
		worker := *c
		c.workers.Go(func() { content(&worker) })
	} else if size > 0 {
		content(c)
	}
	c.at, c.end = c.end, outer
}

// list codes a count and a record for each item.
func list[T any](c *coder, items *[]T, fields func(*coder, *T)) {
	if c.reading && c.at < c.end && c.data[c.at] == 0 {
		// Most lists are empty, and not worth the closure below.
		c.at++
		return
	}
	section(c, func(c *coder) {
		if c.reading {
			*items = make([]T, c.size())
		} else {
			c.data = binary.AppendUvarint(c.data, uint64(len(*items)))
		}
		for i := range *items {
			record(c, &(*items)[i], fields)
		}
	}, len(*items) == 0)
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func number[T integer](c *coder, value *T) {
	switch inTable := c.block.rows > 0; {
	case inTable && c.reading:
		readColumn(c, value)
	case inTable:
		writeColumn(c, value)
	case c.reading:
		*value = T(c.varint())
	default:
		c.data = binary.AppendVarint(c.data, int64(*value))
	}
}

func (c *coder) flag(value *bool) {
	var bit uint8
	if *value {
		bit = 1
	}
	number(c, &bit)
	if c.reading {
		*value = bit != 0
	}
}

func (c *coder) key(value *transcript.Key) {
	number(c, &value.Hi)
	number(c, &value.Lo)
}

func (c *coder) float(value *float64) {
	bits := math.Float64bits(*value)
	number(c, &bits)
	if c.reading {
		*value = math.Float64frombits(bits)
	}
}

// string codes a length and a place in the blob's text, so that reading allocates nothing.
func (c *coder) string(value *string) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(len(*value)))
		if *value != "" {
			c.data = binary.AppendUvarint(c.data, uint64(c.place(*value)))
		}
		return
	}
	size := c.uvarint()
	if size == 0 {
		return
	}
	start, whole := c.uvarint(), uint64(len(c.text))
	if start > whole || size > whole-start {
		c.fail()
		return
	}
	*value = c.text[start:][:size]
}

// place returns where a string is in the blob's text, and adds it if need be. A short text shares the
// strings that it already has: in a header, the root and the id are parts of the path.
func (c *coder) place(value string) int {
	const shortText = 192
	if len(c.written) <= shortText {
		if at := bytes.Index(c.written, []byte(value)); at >= 0 {
			return at
		}
	}
	c.written = append(c.written, value...)
	return len(c.written) - len(value)
}
