package format

import (
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestErrorOfMessage(t *testing.T) {
	for message, want := range map[string]transcript.ErrorKind{
		"HTTP 429":                        transcript.ErrorRateLimit,
		"HTTP 400":                        transcript.ErrorUnknown,
		"status 401 from the API":         transcript.ErrorAuth,
		"Error: Overloaded":               transcript.ErrorOverloaded,
		"Error: connection reset":         transcript.ErrorNetwork,
		"the prompt has 14290 characters": transcript.ErrorUnknown,
	} {
		if got := ErrorOfMessage(message); got != want {
			t.Errorf("%q is %v, want %v", message, got, want)
		}
	}
}

func TestUnmarshalNamesTheFieldAndQuotesNothing(t *testing.T) {
	var into struct {
		Title string `json:"title"`
	}
	err := Unmarshal([]byte(`{"title": ["secret"]}`), &into)
	if err == nil || !strings.Contains(strings.ToLower(err.Error()), "title") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestHasFieldLooksOnlyAtTheTop(t *testing.T) {
	cut := []byte(`{"a": {"inner": 1}, "b": "unfinis`)
	if !HasField(cut, "z", "b") || HasField(cut, "inner") || HasField(nil, "a") {
		t.Error("want b, and not inner")
	}
}

func TestMeasureCountsALastLineWithoutItsEnd(t *testing.T) {
	for text, want := range map[string]int32{"": 0, "a": 1, "a\n": 1, "a\né": 2} {
		if size, lines := Measure(text); int(size) != len(text) || lines != want {
			t.Errorf("%q has %d bytes and %d lines, want %d lines", text, size, lines, want)
		}
	}
}
