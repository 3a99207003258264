package claude

import (
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// foldSynthetic takes a reply that the client made up, most often to report an error.
func (p *parser) foldSynthetic(c *conversation, r *record) {
	if r.apiError {
		// The request of a command that failed was the start of a turn all the same.
		c.startCommandTurn()
	}
	c.Command = nil
	if r.apiError || r.rare != nil && r.rare.failure.code != "" {
		said, _ := r.message.words()
		p.foldFailure(c, r, said.String(), false)
	}
}

func (p *parser) foldFailure(c *conversation, r *record, said string, retried bool) {
	t := c.thread
	recent := t.Errors[max(0, len(t.Errors)-searchReach):]
	if !r.key.IsZero() && slices.ContainsFunc(recent, func(known transcript.APIError) bool { return known.Key == r.key }) {
		return
	}
	kind := r.more().failure.kind(said)
	t.Errors = append(t.Errors, transcript.APIError{Key: r.key, Time: r.time, Turn: c.turnIndex(), Kind: kind, Retried: retried})
	c.extend(r.time, false)
	if !retried {
		c.Answering = false
		c.setOutcome(transcript.OutcomeFailed)
	}
	if p.detail {
		c.display(r, note(transcript.MessageError, kind.String(), said))
	}
}

// kind names the cause by the status or else by the wording, which is all that older clients log.
func (f *failure) kind(said string) transcript.ErrorKind {
	said = strings.ToLower(f.code + " " + said)
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch byStatus := format.ErrorOfStatus(int(clamp(f.status))); {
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
