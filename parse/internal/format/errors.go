package format

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// ErrorOfStatus names the cause of a request that failed with an HTTP status.
func ErrorOfStatus(status int) transcript.ErrorKind {
	const statusOverloaded = 529
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return transcript.ErrorAuth
	case http.StatusTooManyRequests:
		return transcript.ErrorRateLimit
	case http.StatusServiceUnavailable, statusOverloaded:
		return transcript.ErrorOverloaded
	default:
		return transcript.ErrorUnknown
	}
}

var httpStatus = Pattern(`\b[45]\d\d\b`)

// ErrorOfMessage names the cause of a failed request for which only a message was logged.
func ErrorOfMessage(message string) transcript.ErrorKind {
	status, _ := strconv.Atoi(httpStatus().FindString(message)) // no status leaves 0, which names no cause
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
