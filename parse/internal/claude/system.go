package claude

import (
	"slices"
	"sort"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (p *parser) foldAttachment(c *conversation, r *record) {
	a := &r.rare.attachment
	c.Renders = c.Renders || len(a.rendered) > 0
	switch {
	case c.Role == roleSideCalls:
	case a.shape != nil:
		c.foldShape(a.shape, false)
	case a.queued != nil:
		p.foldQueued(c, r, a.queued)
	case c.repeats(r) || a.guessed && c.Renders && len(a.rendered) == 0:
	default:
		for _, piece := range a.pieces {
			c.arrive(piece, 0)
		}
		if p.detail && len(a.pieces) > 0 {
			c.display(r, note(transcript.MessageInjected, a.kind, a.whole))
		}
	}
}

func (p *parser) foldSystem(c *conversation, r *record) {
	if c.Role == roleSideCalls {
		return
	}
	switch string(r.subtype) {
	case "turn_duration":
		c.extend(r.time, false)
		c.closeAnswer()
	case "compact_boundary":
		p.foldCompaction(c, r)
	case "api_error", "api_retry":
		p.foldFailure(c, r, r.more().failure.message, true)
	case "local_command":
		if !c.repeats(r) {
			c.arrive(piece{part: transcript.PartInjected, label: labelCommand, size: r.more().text.Size}, 0)
		}
	case "init":
		run := p.runOf(c)
		run.Open, run.Model = true, strings.TrimSuffix(r.more().model, wideSuffix)
	case "task_started":
		p.foldTaskStart(r)
	case "task_notification":
		p.foldTaskEnd(c, r)
	}
}

func (p *parser) foldCompaction(c *conversation, r *record) {
	t, about := c.thread, &r.more().compaction
	recent := t.Compactions[max(0, len(t.Compactions)-searchReach):]
	if !r.key.IsZero() && slices.ContainsFunc(recent, func(known transcript.Compaction) bool { return known.Key == r.key }) {
		c.Repeating = true
		return
	}
	if c.working() {
		c.extend(r.time, true)
	}
	t.Compactions = append(t.Compactions, transcript.Compaction{
		Key: r.key, Time: r.time, At: t.Here(), Keep: c.firstKept(about.preserved), Before: about.before,
		Turn: c.turnIndex(), Trigger: about.trigger, Place: transcript.PlaceLocal,
	})
	c.Input = r.time
}

// firstKept returns the point of the earliest reply or prompt among the records that survive.
func (c *conversation) firstKept(preserved []link) transcript.Mark {
	t := c.thread
	keep := t.Here()
	for i, opening := range c.Openings {
		if call := clamp(len(t.Calls) - len(c.Openings) + i); opening != 0 && slices.Contains(preserved, opening) {
			after := sort.Search(len(t.Arrivals), func(i int) bool { return t.Arrivals[i].Calls > call })
			keep = transcript.Mark{Calls: call, Arrivals: clamp(after)}
			break
		}
	}
	for _, turn := range t.Turns[max(0, len(t.Turns)-rememberedCalls):] {
		if turn.At.Arrivals < keep.Arrivals && slices.Contains(preserved, linkOfKey(turn.Key)) {
			return turn.At
		}
	}
	return keep
}

func (c *conversation) justCompacted() bool {
	t := c.thread
	return len(t.Compactions) > 0 && t.Compactions[len(t.Compactions)-1].At == t.Here()
}

// foldSynthetic takes a reply that the client made up, most often to report an error.
func (p *parser) foldSynthetic(c *conversation, r *record) {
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

func (p *parser) foldTitle(c *conversation, title *rareFields) {
	t := c.thread
	if title.text.IsZero() || t.Named && !title.named {
		return
	}
	// A title is repeated after every turn, and the pool would keep each copy.
	if same := linkOf(title.text.Raw); same != c.Title {
		c.Title, t.Title = same, p.excerptOf(t, title.text, format.SummaryLength)
	}
	t.Named = title.named
}

// foldSummary takes an early client's title. It names a record and no session, and is often
// written into another session's file.
func (p *parser) foldSummary(summary *rareFields) {
	switch c := p.current(); {
	case c == nil:
		p.headline, p.headlineLeaf = slices.Clone(format.Excerpt(summary.text.Bytes(), format.SummaryLength)), summary.leaf
	case summary.leaf == c.Last || c.isOpening(summary.leaf):
		p.foldTitle(c, summary)
	}
}

func (c *conversation) foldPullRequest(pull transcript.PullRequest) {
	t := c.thread
	recent := t.PullRequests[max(0, len(t.PullRequests)-searchReach):]
	known := slices.ContainsFunc(recent, func(other transcript.PullRequest) bool {
		return other.Number == pull.Number && other.Repository == pull.Repository
	})
	if !known && pull.Number > 0 {
		pull.Branch = c.Branch
		t.PullRequests = append(t.PullRequests, pull)
	}
}
