// Package lever holds the settings that a what-if can change. Each is a policy over a timeline, in
// a file of its own, with one line in [Flags].
//
// A lever holds the work fixed: the same prompts get the same replies and run the same tools. What
// a client does under a setting, such as how it cuts a result, comes from its [transcript.Client].
package lever

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/timeline"
)

// A Change is a setting with its value. Changes can be compared, and used as keys.
type Change interface {
	// Flag is the name of the flag that asks for it.
	Flag() string
	// value is the flag's value, as it is typed.
	value() string
	// subject is what it applies to, such as one model. Changes of one flag and one subject exclude each other.
	subject() string
	// policy returns nil where the change cannot touch the conversation.
	policy(*Conversation) timeline.Policy
}

// A Lever is a change for one agent or, where Agent is empty, for all.
type Lever struct {
	Change
	Agent string
}

// A Flag describes a lever to a front end.
type Flag struct {
	Name string
	// Usage is one line of help, in which a word in backquotes names the value.
	Usage string
	// Switch is true for a flag that needs no value.
	Switch bool
	parse  func(string) (Change, error)
}

// Flags lists the levers in the order in which they act: prices first, then the cache, then the
// sizes of things, and last the levers that act on how large the prompt has become.
func Flags() []Flag {
	return []Flag{
		{flagStandardTier, "run at the standard tier, not the fast one", true, parseSwitch(StandardTier{})},
		{flagSwapModel, "price one model's tokens at another's rates, given as `FROM=TO`", false, parseSwapModel},
		{flagSubagentModel, "run every subagent on the model `ID`", false, parseSubagentModel},
		{flagCacheTTL, "keep prompts in the cache for a `LIFETIME` of 5m or 1h, where the provider offers both", false, parseCacheTTL},
		{flagDrop, "do without `KIND:NAME`, where KIND is mcp, skill or hook", false, parseDrop},
		{flagTrim, "keep a share of an instruction file, given as `FILE=PERCENT`", false, parseTrim},
		{flagCapResults, "limit each tool result to `TOKENS`, such as 4k", false, parseCapResults},
		{flagFreshTurns, "start a new conversation for each prompt", true, parseSwitch(FreshTurns{})},
		{flagFreshAfter, "start a new conversation after each pause of `DURATION`, such as 1h", false, parseFreshAfter},
		{flagCompactAt, "compact when the prompt passes `TOKENS`, such as 120k", false, parseCompactAt},
	}
}

// on is the value of a switch that is given.
const on = "true"

func parseSwitch(change Change) func(string) (Change, error) {
	return func(text string) (Change, error) {
		if text != on && text != "" {
			return nil, fmt.Errorf("want no value, or an agent as in --%s=@AGENT", change.Flag())
		}
		return change, nil
	}
}

// Parse reads the flag's value, which may end in @ and one of the agents.
func (f Flag) Parse(text string, agents []string) (Lever, error) {
	var l Lever
	value := strings.TrimSpace(text)
	if at := strings.LastIndexByte(value, '@'); at >= 0 {
		// The ids of models, skills and files may hold an @ of their own.
		names := f.Name == flagSwapModel || f.Name == flagSubagentModel || f.Name == flagDrop || f.Name == flagTrim
		if agent := strings.ToLower(value[at+1:]); slices.Contains(agents, agent) {
			value, l.Agent = value[:at], agent
		} else if !names {
			return l, fmt.Errorf("no agent is called %q; want one of %s", agent, strings.Join(agents, ", "))
		}
	}
	var err error
	l.Change, err = f.parse(value)
	return l, err
}

// Value returns the text that [Flag.Parse] makes the lever of.
func (l Lever) Value() string {
	if l.Agent == "" {
		return cmp.Or(l.value(), on)
	}
	return l.value() + "@" + l.Agent
}

// Args returns the words that ask for the lever on a command line.
func (l Lever) Args() []string {
	switch flag := "--" + l.Flag(); {
	case l.value() != "":
		return []string{flag, l.Value()}
	case l.Agent != "":
		return []string{flag + "=" + l.Value()}
	default:
		return []string{flag}
	}
}

// String returns the lever as it is typed.
func (l Lever) String() string { return strings.Join(l.Args(), " ") }

// A Set is levers that are replayed together, in the order in which they act. Its zero value changes nothing.
type Set struct{ levers []Lever }

// NewSet puts levers in order, so that the order of flags does not matter. It refuses two that contradict each other.
func NewSet(levers ...Lever) (Set, error) {
	flags := Flags()
	rank := func(l Lever) int { return slices.IndexFunc(flags, func(f Flag) bool { return f.Name == l.Flag() }) }
	compare := func(a, b Lever) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.subject(), b.subject()), cmp.Compare(a.Agent, b.Agent))
	}
	sorted := slices.Compact(slices.SortedStableFunc(slices.Values(levers), compare))
	for i := 1; i < len(sorted); i++ {
		if compare(sorted[i-1], sorted[i]) == 0 {
			return Set{}, fmt.Errorf("%s and %s contradict each other; give one, or end each with @AGENT", sorted[i-1], sorted[i])
		}
	}
	return Set{sorted}, nil
}

// Levers returns the set's levers, which must not be changed.
func (s Set) Levers() []Lever { return s.levers }

// Args returns the words that ask for the set on a command line. It is never nil.
func (s Set) Args() []string {
	args := []string{}
	for _, l := range s.levers {
		args = append(args, l.Args()...)
	}
	return args
}

// Apply returns the conversation's timeline under the set, or nil if the set cannot touch it.
func (s Set) Apply(c *Conversation) timeline.Timeline {
	steps, changed, compacts := timeline.Timeline(c.Real), false, false
	for _, l := range s.levers {
		if !s.governs(l, c.Agent) {
			continue
		}
		if policy := l.policy(c); policy != nil {
			steps, changed, compacts = policy(steps), true, l.Flag() == flagCompactAt
		}
	}
	if !changed {
		return nil
	}
	// A client that compacted when its prompt was full does so later when the prompt is smaller.
	if !compacts && c.compactions > 0 {
		steps = compactor{Conversation: c}.apply(steps)
	}
	return steps
}

// governs reports whether a lever applies to an agent. One that names the agent overrides one that does not.
func (s Set) governs(l Lever, agent string) bool {
	if l.Agent != "" {
		return l.Agent == agent
	}
	return !slices.ContainsFunc(s.levers, func(other Lever) bool {
		return other.Agent == agent && other.Flag() == l.Flag() && other.subject() == l.subject()
	})
}
