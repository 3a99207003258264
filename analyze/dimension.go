package analyze

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// Dimensions lists what calls can be grouped and filtered by. In "tag.NAME", NAME is any tag's name.
func Dimensions() []string {
	return []string{
		"hour", "day", "week", "month", "block", "agent", "version", "origin", "model", "effort", "tier", "purpose", "project",
		"branch", "pr", "commit", "ticket", "session", "subagent", "skill", "bucket", "outcome", "account", "user", "machine", "tag.NAME",
	}
}

// bucketDimension alone has several values for one call, so its callers take it from the shares.
const bucketDimension = "bucket"

// A Valuer gives an entry's value in one dimension, or "" where the source does not say. It serves one goroutine.
type Valuer func(e *ledger.Entry) string

// A Dimension makes valuers.
type Dimension func() Valuer

// dimensionNamed returns one of the [Dimensions] of the calls that a filter picks. That of buckets
// gives no value, as a call may have several.
func dimensionNamed(l *ledger.Ledger, filter Filter, name string) (Dimension, error) {
	switch name {
	case blockDimension:
		return blocksOf(l, filter)
	case "ticket":
		return ticketDimension(l.Options.Tickets), nil
	}
	if cut := periodNamed(name); cut != nil {
		return func() Valuer { return cut.valuer(l.Options.Location) }, nil
	}
	valuer := plainValuer(name)
	if tag, isTag := strings.CutPrefix(name, "tag."); isTag && tag != "" {
		valuer = func(e *ledger.Entry) string {
			return stamped(e, func(s *transcript.Stamp) string { return tagValue(s, tag) })
		}
	} else if name == "pr" {
		valuer = l.PullRequestOf
	}
	if valuer == nil {
		return nil, fmt.Errorf("there is no dimension %q; use one of %s", name, strings.Join(Dimensions(), ", "))
	}
	return func() Valuer { return valuer }, nil
}

// dimensionsNamed returns a function that makes a valuer for each of some dimensions.
func (v *View) dimensionsNamed(names []string) (func() []Valuer, error) {
	dimensions := make([]Dimension, len(names))
	for i, name := range names {
		var err error
		if dimensions[i], err = dimensionNamed(v.ledger, v.filter, name); err != nil {
			return nil, err
		}
	}
	return func() []Valuer {
		valuers := make([]Valuer, len(dimensions))
		for i, dimension := range dimensions {
			valuers[i] = dimension()
		}
		return valuers
	}, nil
}

func plainValuer(name string) Valuer {
	switch name {
	case "agent":
		return func(e *ledger.Entry) string { return e.Turn.Session.Agent }
	case "version":
		return func(e *ledger.Entry) string { return e.Terms.Version }
	case "origin":
		return func(e *ledger.Entry) string {
			return cmp.Or(ledger.FirstStated(e.Turn.Session.Conversation, func(s *ledger.Thread) string { return s.Origin }), e.Terms.Thread.Origin)
		}
	case "model":
		return func(e *ledger.Entry) string { return e.Terms.ModelID }
	case "effort":
		return func(e *ledger.Entry) string { return e.Terms.Effort }
	case "tier":
		return func(e *ledger.Entry) string { return e.Terms.Tier }
	case "purpose":
		return PurposeOf
	case "project":
		return func(e *ledger.Entry) string { return e.Turn.Session.Project }
	case "branch":
		return func(e *ledger.Entry) string { return e.Terms.Branch }
	case "commit":
		return (*ledger.Entry).Commit
	case "session":
		return func(e *ledger.Entry) string { return e.Turn.Session.ID }
	case "subagent":
		return func(e *ledger.Entry) string { return e.Conversation().SubagentType }
	case "skill":
		return func(e *ledger.Entry) string { return e.Terms.Skill }
	case "outcome":
		return func(e *ledger.Entry) string { return e.Turn.Outcome.String() }
	case "account":
		return (*ledger.Entry).Account
	case "user":
		return func(e *ledger.Entry) string { return stamped(e, func(s *transcript.Stamp) string { return s.User }) }
	case "machine":
		return func(e *ledger.Entry) string { return stamped(e, func(s *transcript.Stamp) string { return s.Machine }) }
	case bucketDimension:
		return func(*ledger.Entry) string { return "" }
	}
	return nil
}

// PurposeOf names what a call was for. The work of a delegated conversation is "subagent".
func PurposeOf(e *ledger.Entry) string {
	if e.Call.Purpose == transcript.PurposeWork && e.Conversation().Delegated {
		return "subagent"
	}
	return e.Call.Purpose.String()
}

// stamped returns a field of the stamp on the entry. A call read from a transcript takes that of
// an export of the same conversation.
func stamped(e *ledger.Entry, field func(*transcript.Stamp) string) string {
	if own := e.Terms.Stamp; own.User != "" || own.Machine != "" || len(own.Tags) > 0 {
		return field(own)
	}
	return ledger.FirstStated(e.Conversation(), func(s *ledger.Thread) string { return field(&s.Stamp) })
}

func tagValue(s *transcript.Stamp, name string) string {
	for _, tag := range s.Tags {
		if tag.Name == name {
			return tag.Value
		}
	}
	return ""
}
