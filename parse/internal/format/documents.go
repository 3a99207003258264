package format

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Document is what one record of [Documents] holds.
type Document struct {
	Threads []*transcript.Thread
	// BadTime is true if it has a time that cannot be used.
	BadTime bool
}

// Documents makes [Records] for a format in which each record holds whole conversations, so that
// nothing is carried from one record to the next.
func Documents(read func(src Source, document []byte) (Document, error)) Records {
	return Parse[Document](func(src Source, t *transcript.Transcript, _ []byte) (Parser[Document], error) {
		return documentParser{read: read, src: src, into: t}, nil
	})
}

type documentParser struct {
	read func(Source, []byte) (Document, error)
	src  Source
	into *transcript.Transcript
}

func (p documentParser) Decode(c *jsonl.Cursor, d *Document) (err error) {
	text := c.Raw()
	if c.Err() != nil {
		return c.Err()
	}
	if *d, err = p.read(p.src, text); d.BadTime {
		c.NoteBadTime()
	}
	return err
}

func (p documentParser) Fold(d *Document, _ int) {
	p.into.Threads = append(p.into.Threads, d.Threads...)
}

func (documentParser) Save() ([]byte, error) { return nil, nil }

// HasField reports whether an object has a field of one of the names. The object may be cut short.
func HasField(object []byte, names ...string) bool {
	for key := range jsonl.NewCursor(object).Fields() {
		if slices.Contains(names, string(key)) {
			return true
		}
	}
	return false
}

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

var httpStatus = regexp.MustCompile(`\b[45]\d\d\b`)

// ErrorOfMessage names the cause of a failed request for which only a message was logged.
func ErrorOfMessage(message string) transcript.ErrorKind {
	status, _ := strconv.Atoi(httpStatus.FindString(message)) // no status leaves 0, which names no cause
	if kind := ErrorOfStatus(status); kind != transcript.ErrorUnknown {
		return kind
	}
	message = strings.ToLower(message)
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(message, word) })
	}
	switch {
	case mentions("rate limit", "rate_limit", "usage limit"):
		return transcript.ErrorRateLimit
	case mentions("overloaded"):
		return transcript.ErrorOverloaded
	case mentions("unauthorized", "authentication", "api key"):
		return transcript.ErrorAuth
	case mentions("connection", "network", "timed out"):
		return transcript.ErrorNetwork
	default:
		return transcript.ErrorUnknown
	}
}
