package jsonl

import "testing"

func TestFieldLooksWithoutMoving(t *testing.T) {
	c := NewCursor([]byte(`{"a":{"n":1e99,"m":7},"b":"text"}`))
	if m, n := c.Field("a", "m").OptionalInt(), c.Field("a", "n").OptionalInt(); m != 7 || n != 0 {
		t.Errorf("the numbers are %d and %d, want 7 and 0", m, n)
	}
	if b, none := c.Field("b").Word(), c.Field("b", "c").Word(); string(b) != "text" || len(none) > 0 {
		t.Errorf("the words are %q and %q", b, none)
	}
	if c.Offset() != 0 || c.Err() != nil {
		t.Errorf("the cursor is at %d, with the fault %v", c.Offset(), c.Err())
	}
}
