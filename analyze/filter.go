package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Filter picks calls. The zero Filter picks all, and keeps the rows that have none.
type Filter struct {
	// Since and Until are both inclusive. Zero leaves that end open.
	Since, Until transcript.Time
	// Where must all hold, except that several conditions on one dimension are alternatives.
	Where []Condition
	// Turn, if set, picks the turn with that number in each session, with the work of its subagents.
	Turn *int
}

// PicksAll reports whether the filter is the zero one.
func (f *Filter) PicksAll() bool {
	return f.Since == 0 && f.Until == 0 && len(f.Where) == 0 && f.Turn == nil
}

// A Condition asks for one value of a dimension. Case is ignored, a * stands for any text, and
// the empty value picks calls that have none. A model matches in any of its spellings, a commit
// by a shorter or longer form of its name, and a session by a prefix of its id or by "last".
type Condition struct{ Dimension, Value string }

// A selection is a Filter made ready for use.
type selection struct {
	filter   Filter
	filtered bool
	// tests has a function for each dimension that the filter names, which makes a test for one goroutine.
	tests []func() func(*ledger.Entry) bool
	// buckets is nil unless the filter picks shares of calls.
	buckets []transcript.Bucket
	// outlines are what a family's outline must pass, besides the dates, to be worth reading.
	outlines []ledger.Test
	// whole is a session that is picked as such, and so keeps its rows without calls.
	whole *ledger.Session
}

// holds reports whether a time is within the range. An unknown time is only within an open one.
func (s *selection) holds(at transcript.Time) bool {
	since, until := s.filter.Since, s.filter.Until
	return since == 0 && until == 0 || at != 0 && at >= since && (until == 0 || at <= until)
}

// cutsThrough reports whether an entry is a sum for a whole session, and the range begins or ends in
// between. What is left of a running total is no such sum: the calls around it place it.
func (s *selection) cutsThrough(e *ledger.Entry) bool {
	if e.Call.Grain != transcript.GrainSession || e.Index == transcript.None {
		return false
	}
	start, end := e.Conversation().Start, e.Call.Time
	return start != 0 && (start < s.filter.Since && s.filter.Since <= end || start <= s.filter.Until && s.filter.Until < end)
}

// mayTouch is false where an outline shows that the filter picks nothing behind it.
func (s *selection) mayTouch(o *transcript.Outline) bool {
	if !o.Undated && (o.Last < s.filter.Since || s.filter.Until != 0 && o.First > s.filter.Until) {
		return false
	}
	return !slices.ContainsFunc(s.outlines, func(passes ledger.Test) bool { return !passes(o) })
}

func (s *selection) wants(bucket transcript.Bucket) bool {
	return s.buckets == nil || slices.Contains(s.buckets, bucket)
}

// keeps reports whether a session's turns and tool calls are shown even where they have no picked call.
func (s *selection) keeps(session *ledger.Session) bool {
	return !s.filtered && !session.Filtered || session == s.whole
}

func compile(l *ledger.Ledger, filter Filter) (selection, error) {
	sel := selection{filter: filter, filtered: !filter.PicksAll()}
	if filter.Turn != nil {
		sel.requireTurn(*filter.Turn)
	}
	wanted := map[string][]string{}
	for _, c := range filter.Where {
		wanted[c.Dimension] = append(wanted[c.Dimension], c.Value)
	}
	for _, c := range filter.Where {
		values, pending := wanted[c.Dimension]
		if !pending {
			continue
		}
		delete(wanted, c.Dimension)
		var err error
		switch c.Dimension {
		case bucketDimension:
			sel.buckets, err = bucketsNamed(values)
		case "session":
			err = sel.requireSession(l, values)
		default:
			err = sel.requireValue(l, c.Dimension, values)
		}
		if err != nil {
			return sel, err
		}
	}
	return sel, nil
}

func bucketsNamed(names []string) ([]transcript.Bucket, error) {
	var all []string
	for bucket := range transcript.BucketUnexplained + 1 {
		all = append(all, bucket.String())
	}
	buckets := make([]transcript.Bucket, len(names))
	for i, name := range names {
		index := slices.Index(all, strings.ToLower(name))
		if index < 0 {
			return nil, fmt.Errorf("there is no bucket %q; use one of %s", name, strings.Join(all, ", "))
		}
		buckets[i] = transcript.Bucket(index)
	}
	return buckets, nil
}

// requireSession picks sessions. A subagent's id picks that subagent and those below it.
func (s *selection) requireSession(l *ledger.Ledger, prefixes []string) error {
	chosen := map[transcript.Conversation]bool{}
	for _, prefix := range prefixes {
		if prefix == "" {
			// It would fit every id, and every call has a session.
			continue
		}
		match, err := l.Find(prefix)
		if err != nil {
			return err
		}
		if match.Conversation != nil {
			chosen[match.Name()] = true
		}
	}
	isChosen := func(name transcript.Conversation) bool { return chosen[name] }
	s.outlines = append(s.outlines, func(o *transcript.Outline) bool { return slices.ContainsFunc(o.Conversations, isChosen) })
	s.require(func(e *ledger.Entry) bool {
		c := e.Conversation()
		for c != nil && !isChosen(c.Name()) {
			c = c.Parent
		}
		return c != nil
	})
	return nil
}

func (s *selection) requireTurn(number int) {
	s.require(func(e *ledger.Entry) bool { return int(e.Turn.Number) == number })
}

// require adds a test that keeps no state.
func (s *selection) require(test func(*ledger.Entry) bool) {
	s.tests = append(slices.Clip(s.tests), func() func(*ledger.Entry) bool { return test })
}

// requireValue picks the calls whose value in a dimension fits any of some patterns.
func (s *selection) requireValue(l *ledger.Ledger, name string, patterns []string) error {
	dimension, err := dimensionNamed(l, s.filter, name)
	if err != nil {
		return err
	}
	fits := func(value string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			return matches(strings.ToLower(pattern), strings.ToLower(value)) ||
				name == "model" && l.Options.Canonical(pattern) == l.Options.Canonical(value) ||
				name == "commit" && isSameCommit(strings.ToLower(pattern), value)
		})
	}
	if test := periodTest(name, patterns, l.Options.Location); test != nil {
		s.outlines = append(s.outlines, test)
	}
	if name == "agent" {
		s.outlines = append(s.outlines, func(o *transcript.Outline) bool {
			return slices.ContainsFunc(o.Conversations, func(c transcript.Conversation) bool { return fits(c.Agent) })
		})
	}
	s.tests = append(s.tests, func() func(*ledger.Entry) bool {
		valueOf, verdicts := dimension(), map[string]bool{}
		return func(e *ledger.Entry) bool {
			value := valueOf(e)
			verdict, known := verdicts[value]
			if !known {
				verdict = fits(value)
				verdicts[value] = verdict
			}
			return verdict
		}
	})
	return nil
}

// isSameCommit reports whether one name of a commit is the start of the other. Git takes no fewer than four digits.
func isSameCommit(a, b string) bool {
	shorter := min(len(a), len(b))
	return shorter >= 4 && a[:shorter] == b[:shorter]
}

// matches is not path.Match, whose * stops at the slashes of branch names and model ids.
func matches(pattern, value string) bool {
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return pattern == value
	}
	value, ok := strings.CutPrefix(value, pieces[0])
	for _, middle := range pieces[1 : len(pieces)-1] {
		var found bool
		_, value, found = strings.Cut(value, middle)
		ok = ok && found
	}
	return ok && strings.HasSuffix(value, pieces[len(pieces)-1])
}
