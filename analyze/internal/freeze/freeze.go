// Package freeze writes a value to bytes and reads it back, unexported fields included.
//
// It serves caches that only the same build of convo reads, so the bytes have no names and no
// version. The usual encoders pass over unexported fields in silence: with them, a field that was
// later added to a sum would be lost from the cache, and a report would be wrong.
package freeze

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
)

var errMalformed = errors.New("the bytes are not those of such a value")

// Encode returns the bytes of a value. It fails on a function or an interface that is not nil, and on
// pointers that form a circle. Two pointers to one value come back as two values.
func Encode[T any](value *T) ([]byte, error) {
	c := coder{}
	c.value(reflect.ValueOf(value).Elem())
	return c.data, c.err
}

// Decode returns the value that [Encode] gave the bytes of.
func Decode[T any](data []byte) (*T, error) {
	c, value := coder{reading: true, data: data}, new(T)
	if c.value(reflect.ValueOf(value).Elem()); c.err == nil && len(c.data) > 0 {
		c.err = errMalformed
	}
	return value, c.err
}

// A coder goes through a value in the same way to write it and to read it.
type coder struct {
	reading bool
	data    []byte
	// depth counts the pointers that lead to the value in hand.
	depth int
	err   error
}

// number writes n and returns it, or returns the number that it reads.
func (c *coder) number(n uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, n)
		return n
	}
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.data, c.err = nil, errMalformed
		return 0
	}
	c.data = c.data[size:]
	return n
}

// length is number for a count of things that each take at least a byte.
func (c *coder) length(n int) int {
	if count := c.number(uint64(n)); !c.reading || count <= uint64(len(c.data)) {
		return int(count)
	}
	c.data, c.err = nil, errMalformed
	return 0
}

func (c *coder) flag(set bool) bool {
	if set {
		return c.number(1) == 1
	}
	return c.number(0) == 1
}

// value codes v, which is addressable. In writing, it sets each part to what it already is.
func (c *coder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(c.flag(v.Bool()))
	case v.CanInt():
		v.SetInt(int64(c.number(uint64(v.Int()))))
	case v.CanUint():
		v.SetUint(c.number(v.Uint()))
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(c.number(math.Float64bits(v.Float()))))
	case kind == reflect.String:
		c.text(v)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			// Going by its address lifts the ban on setting an unexported field.
			c.value(reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem())
		}
	case kind == reflect.Array:
		c.items(v)
	case c.flag(v.IsNil()):
	case kind == reflect.Pointer:
		c.pointer(v)
	case kind == reflect.Slice:
		if count := c.length(v.Len()); c.reading {
			v.Set(reflect.MakeSlice(v.Type(), count, count))
		}
		c.items(v)
	case kind == reflect.Map:
		c.pairs(v)
	default:
		c.err = fmt.Errorf("a %s cannot be stored", v.Type())
	}
}

func (c *coder) pointer(v reflect.Value) {
	const deepest = 32
	if c.depth++; c.depth > deepest {
		c.err = fmt.Errorf("a %s leads back to itself", v.Type())
	}
	if c.err == nil {
		if c.reading {
			v.Set(reflect.New(v.Type().Elem()))
		}
		c.value(v.Elem())
	}
	c.depth--
}

func (c *coder) text(v reflect.Value) {
	if size := c.length(v.Len()); c.reading {
		v.SetString(string(c.data[:size]))
		c.data = c.data[size:]
	} else {
		c.data = append(c.data, v.String()...)
	}
}

func (c *coder) items(v reflect.Value) {
	for i := range v.Len() {
		c.value(v.Index(i))
	}
}

func (c *coder) pairs(v reflect.Value) {
	count, pairs := c.length(v.Len()), v.MapRange()
	if c.reading {
		v.Set(reflect.MakeMapWithSize(v.Type(), count))
	}
	for range count {
		key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if !c.reading && pairs.Next() {
			key.SetIterKey(pairs)
			item.SetIterValue(pairs)
		}
		c.value(key)
		if c.value(item); c.reading {
			v.SetMapIndex(key, item)
		}
	}
}
