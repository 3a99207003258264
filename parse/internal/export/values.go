package export

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A moment is a time, written as RFC 3339 in UTC.
type moment transcript.Time

func (m moment) MarshalJSON() ([]byte, error) {
	return time.UnixMilli(int64(m)).UTC().AppendFormat(make([]byte, 0, 32), `"2006-01-02T15:04:05.000Z"`), nil
}

func (m *moment) UnmarshalJSON(text []byte) error {
	*m = moment(format.PlausibleTime(jsonl.NewCursor(text).Time()))
	return nil
}

// The names of each set of flags, from the lowest bit up.
func callFlags() []string {
	return []string{
		"unfinished", "interrupted", "thought", "background", "undivided", "withheld", "ambiguous", "reusable_id",
		"charged", "partial", "cache_unsplit", "states_more", "keyed_by_minute",
	}
}
func toolFlags() []string {
	return []string{"answered", "failed", "denied", "inherited", "unjudged", "may_commit", "shows_commit"}
}
func arrivalFlags() []string { return []string{"fixed", "changed", "transient"} }

func flagNames[F ~uint8 | ~uint16](flags F, names []string) []string {
	var set []string
	for bit, name := range names {
		if flags&(1<<bit) != 0 {
			set = append(set, name)
		}
	}
	return set
}

func flagsNamed[F ~uint8 | ~uint16](set, names []string) (flags F) {
	for bit, name := range names {
		if slices.Contains(set, name) {
			flags |= 1 << bit
		}
	}
	return flags
}

type enumeration interface {
	~uint8
	String() string
}

// nameUnlessUsual leaves out the zero value of an enumeration.
func nameUnlessUsual[E enumeration](value E) string {
	if value == 0 {
		return ""
	}
	return value.String()
}

// valueNamed returns the value of an enumeration that has a name, or its zero value.
func valueNamed[E enumeration](name string) E {
	for value := E(1); name != "" && value.String() != ""; value++ {
		if value.String() == name {
			return value
		}
	}
	return 0
}

func keyText(key transcript.Key) string {
	if key.IsZero() {
		return ""
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, key.Hi), key.Lo))
}

// keyOfText hashes a key that is not 32 hexadecimal digits, so that it still matches its copies.
func keyOfText(text string) transcript.Key {
	if text == "" {
		return transcript.Key{}
	}
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != 16 {
		return transcript.KeyOf([]byte(text))
	}
	return transcript.Key{Hi: binary.BigEndian.Uint64(raw), Lo: binary.BigEndian.Uint64(raw[8:])}
}

func identityOf(id string, key transcript.Key) identity {
	if transcript.KeyOf([]byte(id)) == key {
		return identity{ID: id}
	}
	return identity{ID: id, Key: keyText(key)}
}

func (i identity) key() transcript.Key {
	if i.Key != "" {
		return keyOfText(i.Key)
	}
	return transcript.KeyOf([]byte(i.ID))
}

// reference leaves out an index that is None.
func reference(index int32) *int32 {
	if index == transcript.None {
		return nil
	}
	return &index
}

// indexInto returns the index that a reference names, or None if the list has no such entry.
func indexInto[T any](list []T, ref *int32) int32 {
	if ref == nil || *ref < 0 || int(*ref) >= len(list) {
		return transcript.None
	}
	return *ref
}

func millis(e transcript.Elapsed) *int64 {
	if ms, known := e.Millis(); known {
		return &ms
	}
	return nil
}

func elapsed(ms *int64) transcript.Elapsed {
	if ms == nil {
		return 0
	}
	return transcript.Millis(*ms)
}

func (m mark) value() transcript.Mark {
	return transcript.Mark{Calls: max(0, m.Calls), Arrivals: max(0, m.Arrivals)}
}

var errBadAmount = errors.New("a count or cost is negative or absurdly large")

// checkSpend refuses usage that cannot be real.
func checkSpend(t tokens, searches int64, stated transcript.Money) error {
	const highestCost = 10_000_000 * transcript.Dollar
	if searches < 0 || searches > math.MaxInt32 || stated < 0 || stated > highestCost {
		return errBadAmount
	}
	return format.CheckUsage((*transcript.Usage)(&t))
}
