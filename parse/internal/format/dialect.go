package format

import "github.com/convo/convo/parse/transcript"

// A Writer is an agent, as seen by a dialect: a record format that several agents may write.
type Writer struct {
	Agent string
	// BucketOf says what kind of work a tool does, and so which of its arguments describes a use.
	BucketOf func(tool string) transcript.Bucket
	// Claims tells the agent's sources from those of the dialect's other agents. It is nil for the
	// dialect's first agent, which gets every source that no other claims.
	Claims func(Probe) Claim
	// Revision is added to the dialect's version. It rises when the agent's own rules change.
	Revision int
}

// Writes returns one of a dialect's formats as this agent's.
func (w Writer) Writes(dialect string, f Format) Format {
	f.Dialect, f.Claims, f.Version = dialect, w.Claims, f.Version+w.Revision
	return f
}

// A Claim is the evidence that a source in a shared dialect is one agent's.
type Claim uint8

// The claims, from the weakest. Content comes first, because a file may have been copied anywhere.
const (
	Unclaimed Claim = iota
	ByPath
	ByContent
)

// ClaimReach is how much of a file's beginning [Format.Claims] is shown, in [Probe.Head].
const ClaimReach = 64 << 10

// Attribute decides whose a source is, once an agent's format has recognised it. Of the formats of
// that dialect it returns the one with the strongest claim or, if none has any, the one without
// Claims, which is that of the dialect's first agent.
//
// sure is false if more of the source could still show that it is another agent's.
func Attribute(agents []Agent, agent *Agent, recognised *Format, p Probe) (_ *Agent, _ *Format, sure bool) {
	if recognised == nil || recognised.Dialect == "" {
		return agent, recognised, true
	}
	f, strongest, contested := recognised, Unclaimed, false
	for i := range agents {
		for j := range agents[i].Formats {
			switch rival := &agents[i].Formats[j]; {
			case rival.Dialect != recognised.Dialect:
			case rival.Claims != nil:
				contested = true
				if claim := rival.Claims(p); claim > strongest {
					agent, f, strongest = &agents[i], rival, claim
				}
			case strongest == Unclaimed:
				agent, f = &agents[i], rival
			}
		}
	}
	return agent, f, !contested || strongest == ByContent || len(p.Head) >= ClaimReach
}
