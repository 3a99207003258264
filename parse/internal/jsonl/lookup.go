package jsonl

// Field returns a cursor at the value that a path of keys leads to, and leaves c where it is. If there
// is no such value, the cursor reads as empty. Each call reads the object again, so it suits rare records.
func (c *Cursor) Field(path ...string) *Cursor {
	at := *c
	for _, name := range path {
		at.descend(name)
	}
	return &at
}

// descend moves from an object to the value of one of its fields, or empties the cursor.
func (c *Cursor) descend(name string) {
	var found Cursor
	for key := range c.Fields() {
		if string(key) == name {
			found = *c
			break
		}
	}
	*c = found
}

// Word consumes a short string, such as a name or an id. Any other value gives nil.
func (c *Cursor) Word() []byte { return c.String().Bytes() }

// OptionalInt is [Cursor.Int] for a number that a record can do without: an odd one gives 0, and no fault.
func (c *Cursor) OptionalInt() int64 {
	trial := *c
	if value := trial.Int(); trial.Err() == nil {
		*c = trial
		return value
	}
	return 0
}
