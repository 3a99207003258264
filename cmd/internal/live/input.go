package live

import (
	"context"
	"io"
	"io/fs"
	"time"

	"github.com/goccy/go-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	inputPatience = time.Second
	// longestInput leaves room for a whole prompt, or a file that a tool is about to write.
	longestInput = 32 << 20
)

// ReadInput reads the one JSON object that a client hands to a command, and does not wait for what
// follows it. Anything else gives the zero value, as do a terminal and a pipe that stays silent.
func ReadInput[T any](ctx context.Context, stdin io.Reader) T {
	var none T
	if file, ok := stdin.(fs.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeCharDevice != 0 {
			return none
		}
	}
	input, err := Within(ctx, inputPatience, func(context.Context) (input T, err error) {
		text := transform.NewReader(io.LimitReader(stdin, longestInput), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
		err = json.NewDecoder(text).Decode(&input)
		return input, err
	})
	if err != nil {
		return none
	}
	return input
}

// A Lenient value is zero if it has an unexpected shape, so that the other fields are still read.
type Lenient[T any] struct{ Value T }

// UnmarshalJSON never fails.
func (l *Lenient[T]) UnmarshalJSON(data []byte) error {
	var value T
	if json.Unmarshal(data, &value) == nil {
		l.Value = value
	}
	return nil
}
