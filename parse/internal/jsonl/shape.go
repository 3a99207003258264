package jsonl

// Shape returns a hash of the first three keys of the object at the cursor, and of its "type" if
// that is among them. Records of one kind from one program have the same shape. It looks only at
// the beginning of the object, and does not move the cursor.
func (c *Cursor) Shape() (hash uint64) {
	const mostKeys, mostBytes = 3, 160
	head := Cursor{data: c.data[c.pos:min(len(c.data), c.pos+mostBytes)]}
	for key, n := head.firstField(), 1; key != nil; n++ {
		value := head.pos
		if hash = mix(hash, key); string(key) == "type" {
			hash = mix(hash, head.Raw())
		}
		if n == mostKeys {
			break
		}
		key = head.nextField(value)
	}
	return hash
}

// mix is a step of FNV-1a, which for a few bytes is quicker than a call to a hash package.
func mix(hash uint64, text []byte) uint64 {
	const prime = 1099511628211
	for _, b := range text {
		hash = (hash ^ uint64(b)) * prime
	}
	return hash * prime
}
