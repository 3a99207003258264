package lever

import (
	"cmp"
	"iter"
	"slices"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Guess scales what a replay cannot know. The replays at the two ends give a saving its range.
type Guess struct {
	// Summary scales the size of a summary that was never written.
	Summary float64
	// Share scales the size of one part of a first prompt, which is logged only as a whole.
	Share float64
}

// Likely is the guess behind every figure but the ends of a range.
func Likely() Guess { return Guess{Summary: 1, Share: 1} }

// Ends returns the guesses that make most savings smallest and largest.
func Ends() [2]Guess { return [...]Guess{{Summary: 2, Share: 0.8}, {Summary: 0.5, Share: 1.2}} }

// A Conversation is one thread's timeline, held for many replays, with what the levers need to know
// of it. It is loaded with one thread after another, and is for one goroutine.
type Conversation struct {
	Subject
	// Guess is what the next replay assumes, and Guessed is set once a replay has relied on it.
	Guess   Guess
	Guessed bool

	prices    *price.Table
	accounts  *timeline.Accounts
	recording timeline.Recording
	tariffs   map[tariffID]*price.Tariff
	names     map[string]modelNames
	survey
}

// A Subject says whose timeline a conversation is.
type Subject struct {
	Agent    string
	Subagent bool
	// Window is the size of the context window, or 0.
	Window int64
	Client *transcript.Client
	// KindOf returns the kind of a tool use, by the ledger's number for it.
	KindOf func(use int32) *transcript.ToolKind
}

// A survey is what one pass over the timeline shows. It lets a lever skip a conversation that it cannot touch.
type survey struct {
	// opening is what the client put before the first message.
	opening []timeline.Piece
	// inherited is true where the first prompt holds another conversation's replies.
	inherited bool
	// peak is the largest prompt.
	peak int64
	// largestResult and longestResult are the most tokens and the most bytes in any tool result.
	largestResult, longestResult int64
	// labelled has the size of the largest piece of each account that a lever can name.
	labelled map[int32]int64
	// settings are those of the calls, each with the model that it was priced as.
	settings []setting
	// compactions counts those that the client set off itself, and fullest is the largest prompt at which it did.
	compactions int
	fullest     int64
	// summaries and summaryCalls average the conversation's own summaries, and the calls that wrote them.
	summaries, summaryCalls mean
	// summariesCached is true if any of those calls read from the cache.
	summariesCached bool
}

type setting struct {
	*transcript.Setting
	model string
}

type mean struct{ sum, count int64 }

func (m *mean) add(value int64) { m.sum, m.count = m.sum+value, m.count+1 }

func (m mean) or(otherwise int64) int64 {
	if m.count == 0 {
		return otherwise
	}
	return m.sum / m.count
}

// NewConversation returns an empty conversation, for timelines whose pieces belong to the accounts.
func NewConversation(prices *price.Table, accounts *timeline.Accounts) *Conversation {
	return &Conversation{
		prices: prices, accounts: accounts, tariffs: map[tariffID]*price.Tariff{}, names: map[string]modelNames{},
		survey: survey{labelled: map[int32]int64{}},
	}
}

// Load replaces the conversation with another.
func (c *Conversation) Load(subject Subject, steps timeline.Timeline) {
	c.Subject, c.Guess = subject, Likely()
	c.recording.Record(steps)
	clear(c.labelled)
	c.survey = survey{labelled: c.labelled, settings: c.settings[:0]}
	recorded, first, serial := c.recording.Steps(), true, int32(-1)
	for i := range recorded {
		step := &recorded[i]
		if s := (setting{step.Setting, step.Model}); !slices.Contains(c.settings[max(0, len(c.settings)-8):], s) {
			c.settings = append(c.settings, s)
		}
		if !step.Sent {
			continue
		}
		if first {
			c.surveyOpening(step.Added)
		}
		c.surveyCompaction(step, serial)
		c.peak, first = max(c.peak, step.Size), false
		for j := range step.Added {
			if p := &step.Added[j]; p.Serial > serial {
				c.surveyPiece(p)
				serial = p.Serial
			}
		}
	}
}

// Real is the timeline of what really happened.
func (c *Conversation) Real(yield func(*timeline.Step) bool) { c.recording.Replay(yield) }

// Peak returns the size of the largest prompt.
func (c *Conversation) Peak() int64 { return c.peak }

// LargestResult returns the tokens of the largest tool result.
func (c *Conversation) LargestResult() int64 { return c.largestResult }

// Opening returns the size of what the client put before the first message.
func (c *Conversation) Opening() int64 { return tokensOf(c.opening) }

func (c *Conversation) surveyOpening(pieces []timeline.Piece) {
	end := slices.IndexFunc(pieces, func(p timeline.Piece) bool { return p.Talk() || p.Part == transcript.PartSummary })
	if end < 0 {
		end = len(pieces)
	}
	c.opening = pieces[:end]
	c.inherited = slices.ContainsFunc(pieces[end:], func(p timeline.Piece) bool { return p.Part == transcript.PartReplies })
}

func (c *Conversation) surveyPiece(p *timeline.Piece) {
	if p.Part == transcript.PartToolResults {
		c.largestResult, c.longestResult = max(c.largestResult, p.Tokens), max(c.longestResult, int64(p.Bytes))
	} else if !p.Talk() && c.accounts.At(p.Account).Label != "" {
		c.labelled[p.Account] = max(c.labelled[p.Account], p.Tokens)
	}
}

// surveyCompaction learns from a compaction how large this conversation's summaries are. Whatever
// the client put back beside the summary, such as notes on files, counts with it.
func (c *Conversation) surveyCompaction(step *timeline.Step, serial int32) {
	if step.PaysFor != nil {
		c.summaryCalls.add(step.Usage.Output)
		c.summariesCached = c.summariesCached || step.Usage.CacheRead > 0
	}
	if step.Compaction == nil {
		return
	}
	if step.Compaction.Trigger != transcript.TriggerManual {
		c.compactions, c.fullest = c.compactions+1, max(c.fullest, cmp.Or(step.Compaction.Before, c.peak))
	}
	var restart, summary int64
	for i := range step.Added {
		if p := &step.Added[i]; p.Fixed() || p.Serial > serial && !p.Talk() {
			restart += p.Tokens
			if p.Part == transcript.PartSummary {
				summary += p.Tokens
			}
		}
	}
	if size := max(summary, restart-c.Opening()); size > 0 {
		c.summaries.add(size)
	}
}

func (c *Conversation) guess() Guess {
	c.Guessed = true
	return c.Guess
}

func tokensOf(pieces []timeline.Piece) (sum int64) {
	for i := range pieces {
		sum += pieces[i].Tokens
	}
	return sum
}

// Labelled yields the conversation's instruction files, servers, skills and injected texts, with their tokens.
func (c *Conversation) Labelled() iter.Seq2[timeline.Account, int64] {
	return func(yield func(timeline.Account, int64) bool) {
		for number, tokens := range c.labelled {
			if !yield(c.accounts.At(number), tokens) {
				return
			}
		}
	}
}

// Models returns the canonical ids of the models that the conversation called.
func (c *Conversation) Models() []string {
	var models []string
	for _, s := range c.settings {
		if model := c.canonical(s.model); model != "" && !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	return models
}
