package format

import (
	"errors"
	"fmt"
	"slices"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/jsonl"
)

var (
	errNotJSON   = errors.New("not valid JSON")
	errWrongType = errors.New("a field has a value of the wrong type")
)

// Unmarshal decodes JSON. Its error is fit for a warning: it quotes none of the data.
func Unmarshal[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	if !json.Valid(data) {
		return errNotJSON
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("%w: %s", errWrongType, mismatch.Field)
	}
	return errWrongType
}

// Decode empties a record, which may be a reused one, and fills it from the value at the cursor.
func Decode[R any](c *jsonl.Cursor, record *R) error {
	var empty R
	*record = empty
	return Unmarshal(c.Raw(), record)
}

// SaveState returns a parser's state in the form that [RestoreState] reads. A state must hold no
// transcript text, since a history may be told to keep none.
func SaveState[S any](state *S) ([]byte, error) {
	saved, err := json.Marshal(state)
	if err != nil {
		return nil, fmt.Errorf("saving the parser's state: %w", err)
	}
	return saved, nil
}

// RestoreState reads what [SaveState] returned. If nothing was saved, it leaves state as it is.
func RestoreState[S any](saved []byte, state *S) error {
	if len(saved) == 0 {
		return nil
	}
	if err := Unmarshal(saved, state); err != nil {
		return fmt.Errorf("%w: %w", ErrStaleState, err)
	}
	return nil
}

// HasField reports whether an object has a field of one of the names. The object may be cut short.
func HasField(object []byte, names ...string) bool {
	for key := range jsonl.NewCursor(object).Fields() {
		if slices.Contains(names, string(key)) {
			return true
		}
	}
	return false
}

// TextField returns the first of an object's fields that has one of the names, if it is a string.
func TextField(object []byte, names ...string) string {
	c := jsonl.NewCursor(object)
	for key := range c.Fields() {
		if slices.Contains(names, string(key)) {
			return c.String().String()
		}
	}
	return ""
}

// Quote returns text as a JSON string, which is a TOML string too.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // Any string can be encoded.
	return string(quoted)
}
