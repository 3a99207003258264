package index

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// blockRows is few enough rows to stay in the processor's cache while their columns are coded.
const blockRows = 512

// A block is the rows whose fields a coder is coding as columns. It is zero for a single record.
type block struct {
	rows   int
	stride uintptr
}

// table is list for the rows that number in the millions, and is several times as quick to read.
// Each block of rows is one record. fields is given the block's first row, and each number or
// key that it names is coded for all the rows at once. It must name nothing else.
func table[T any](c *coder, items *[]T, fields func(*coder, *T)) {
	section(c, func(c *coder) {
		count := len(*items)
		number(c, &count)
		if c.reading {
			// Even a block of equal rows takes a byte for every 64 of them.
			if count < 0 || count/64 > c.end-c.at {
				c.fail()
				return
			}
			*items = make([]T, count)
		}
		for rows := range slices.Chunk(*items, blockRows) {
			c.block = block{len(rows), unsafe.Sizeof(rows[0])}
			record(c, &rows[0], fields)
		}
		c.block = block{}
	}, len(*items) == 0)
}

// cell returns a field in a row of the block, given that field in its first row.
func cell[T integer](first *T, row int, stride uintptr) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(first), uintptr(row)*stride))
}

// A column is its least value, a width in bits, and each row's excess over the least in that width.
// One load of 64 bits fetches a value, so a width that could straddle nine bytes is rounded up.
const widestPacked = 56

func writeColumn[T integer](c *coder, first *T) {
	rows, stride := c.block.rows, c.block.stride
	least, most := *first, *first
	for row := range rows {
		value := *cell(first, row, stride)
		least, most = min(least, value), max(most, value)
	}
	width := bits.Len64(uint64(most) - uint64(least))
	if width > widestPacked {
		least, width = 0, 64
	}
	c.data = append(binary.AppendVarint(c.data, int64(least)), byte(width))
	start, size := len(c.data), (rows*width+7)/8
	c.data = append(c.data, make([]byte, size+8)...)
	for row, bit := 0, 0; row < rows && width > 0; row, bit = row+1, bit+width {
		word := c.data[start+bit/8:]
		excess := uint64(*cell(first, row, stride)) - uint64(least)
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|excess<<(bit%8))
	}
	c.data = c.data[:start+size]
}

func readColumn[T integer](c *coder, first *T) {
	rows, stride := c.block.rows, c.block.stride
	least, width := uint64(c.varint()), c.uvarint()
	size := (uint64(rows)*width + 7) / 8
	if width > 64 || size > uint64(c.end-c.at) {
		c.fail()
		return
	}
	if least == 0 && width == 0 {
		return
	}
	// The checksum at the blob's end is room for the last value's load.
	packed, mask := c.data[c.at:], uint64(1)<<width-1
	for row, bit := 0, uint64(0); row < rows; row, bit = row+1, bit+width {
		at := bit / 8
		*cell(first, row, stride) = T(least + binary.LittleEndian.Uint64(packed[at:at+8])>>(bit%8)&mask)
	}
	c.at += int(size)
}
