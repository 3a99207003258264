package index

import (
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
// A blob is a checksum, the size of its text, the text of all its strings, and one record. A record
// is a size and then fields. Fields are only ever added at the end of a record: those that an old
// blob lacks read as zero, and those that a newer blob adds are skipped.
type coder struct {
	reading bool
	data    []byte
	// at is the next byte to read, and end that of the record being read.
	at, end int
	// lastTime is the latest time in the list being coded. Times are kept as differences.
	lastTime transcript.Time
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
	// longList is the size from which a list is worth a goroutine of its own.
	longList = 256 << 10
)

func encode[T any](value *T, fields func(*coder, *T), sizeHint int) []byte {
	c := coder{data: make([]byte, 0, sizeHint), shared: new(shared)}
	record(&c, value, fields)
	head := binary.AppendUvarint(make([]byte, checksumSize), uint64(len(c.written)))
	blob := slices.Insert(c.data, 0, append(head, c.written...)...)
	binary.LittleEndian.PutUint64(blob, xxhash.Sum64(blob[checksumSize:]))
	return blob
}

// decode fills value, which must be zero. It keeps no reference to blob.
func decode[T any](blob []byte, value *T, fields func(*coder, *T)) error {
	if len(blob) <= checksumSize || binary.LittleEndian.Uint64(blob) != xxhash.Sum64(blob[checksumSize:]) {
		return errChecksum
	}
	c := coder{reading: true, data: blob, at: checksumSize, end: len(blob), shared: new(shared)}
	size := c.size()
	c.text = string(blob[c.at:][:size])
	c.at += size
	record(&c, value, fields)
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

func (c *coder) uvarint() uint64 {
	var value uint64
	data := c.data[:c.end]
	for at, shift := c.at, uint(0); at < len(data); at, shift = at+1, shift+7 {
		b := data[at]
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			c.at = at + 1
			return value
		}
	}
	if c.at < c.end {
		c.fail()
	}
	return 0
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

// list codes a size, a count and a record for each item. The size lets a long list be read
// while the rest of the blob is.
func list[T any](c *coder, items *[]T, fields func(*coder, *T)) {
	outerTime := c.lastTime
	c.lastTime = 0
	if c.reading {
		readList(c, items, fields)
	} else {
		writeList(c, *items, fields)
	}
	c.lastTime = outerTime
}

func writeList[T any](c *coder, items []T, fields func(*coder, *T)) {
	start := c.begin()
	if len(items) > 0 {
		c.data = binary.AppendUvarint(c.data, uint64(len(items)))
	}
	for i := range items {
		record(c, &items[i], fields)
	}
	c.finish(start)
}

func readList[T any](c *coder, items *[]T, fields func(*coder, *T)) {
	size, outer := c.size(), c.end
	if size == 0 {
		return
	}
	c.end = c.at + size
	if size < longList {
		readItems(c, items, fields)
	} else {
		worker := *c
		c.workers.Go(func() { readItems(&worker, items, fields) })
	}
	c.at, c.end = c.end, outer
}

func readItems[T any](c *coder, items *[]T, fields func(*coder, *T)) {
	read := make([]T, c.size())
	for i := range read {
		record(c, &read[i], fields)
	}
	*items = read
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32
}

func number[T integer](c *coder, value *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*value))
		return
	}
	var zigzag uint64
	if c.at < c.end && c.data[c.at] < 0x80 {
		zigzag = uint64(c.data[c.at])
		c.at++
	} else {
		zigzag = c.uvarint()
	}
	*value = T(int64(zigzag>>1) ^ -int64(zigzag&1))
}

// time keeps 0 for an unknown time, so that a time which an old blob lacks reads as unknown.
func (c *coder) time(value *transcript.Time) {
	var step transcript.Time
	if !c.reading && *value != 0 {
		if step = *value - c.lastTime; step >= 0 {
			step++
		}
	}
	number(c, &step)
	if step == 0 {
		return
	}
	if step > 0 {
		step--
	}
	c.lastTime += step
	if c.reading {
		*value = c.lastTime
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

// word codes 64 bits that a varint would only lengthen.
func (c *coder) word(value *uint64) {
	switch {
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint64(c.data, *value)
	case c.end-c.at >= 8:
		*value = binary.LittleEndian.Uint64(c.data[c.at:])
		c.at += 8
	case c.at < c.end:
		c.fail()
	}
}

func (c *coder) key(value *transcript.Key) {
	c.word(&value.Hi)
	c.word(&value.Lo)
}

func (c *coder) float(value *float64) {
	bits := math.Float64bits(*value)
	c.word(&bits)
	if c.reading {
		*value = math.Float64frombits(bits)
	}
}

// string codes a length and a place in the blob's text, so that reading allocates nothing.
func (c *coder) string(value *string) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(len(*value)))
		if *value != "" {
			c.data = binary.AppendUvarint(c.data, uint64(len(c.written)))
			c.written = append(c.written, *value...)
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
