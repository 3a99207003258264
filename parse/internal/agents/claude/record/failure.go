package record

import (
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Failure is the client's account of a request that failed.
type Failure struct {
	status int64
	// Code is the client's name for the cause, and Message the server's or the network's words.
	Code, Message string
	offline       bool
}

func (f *Failure) decode(c *jsonl.Cursor) {
	if c.Peek() == jsonl.KindString {
		f.Code = c.String().String()
		return
	}
	for key := range c.Fields() {
		switch string(key) {
		case "status":
			f.status = number(c)
		case "message":
			f.Message = c.String().String()
		case "isNetworkDown":
			f.offline = c.Bool() || f.offline
		case "connection", "cause":
			f.offline = c.Peek() == jsonl.KindObject || f.offline
		}
	}
}

// Kind names the cause by the status or else by the wording, which is all that older clients log.
func (f *Failure) Kind(said string) transcript.ErrorKind {
	said = strings.ToLower(f.Code + " " + said)
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch byStatus := format.ErrorOfStatus(int(format.Size(f.status))); {
	case mentions("claude update", "needs an update", "version_too_old", "cli_outdated", "newer version"):
		return transcript.ErrorOutdated
	case byStatus != transcript.ErrorUnknown:
		return byStatus
	case mentions("/login", "oauth token"):
		return transcript.ErrorAuth
	case mentions("limit reached", "hit your limit"):
		return transcript.ErrorRateLimit
	case f.offline || mentions("unable to connect", "econn", "enotfound", "fetch failed"):
		return transcript.ErrorNetwork
	}
	return format.ErrorOfMessage(said)
}
