package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// A Filter picks calls. The zero Filter picks all, and keeps the rows that have none.
type Filter struct {
	// Since and Until are both inclusive. Zero leaves that end open.
	Since, Until transcript.Time
	// Where must all hold, except that several conditions on one dimension are alternatives.
	Where []Condition
}

// A Condition asks for one value of a dimension. Case is ignored, a * stands for any text, and
// the empty value picks calls that have none. A model matches in any of its spellings, and a
// session by a prefix of its id or by "last".
type Condition struct{ Dimension, Value string }

// A selection is a Filter made ready for use.
type selection struct {
	since, until transcript.Time
	filtered     bool
	// whole is a session that is picked as such, and so keeps its rows without calls.
	whole *session
	// buckets is nil unless the filter picks shares of calls.
	buckets []transcript.Bucket
	// left holds, for each family of the view, which of its entries are left out. It is nil for a
	// family of which none is.
	left map[*family][]bool
	// undated counts the entries that were left out for want of a time.
	undated int
}

// Select returns the view of the calls that a filter picks. Its errors are all mistakes in the filter.
func (l *Ledger) Select(filter Filter) (*View, error) {
	sel := selection{since: filter.Since, until: filter.Until}
	if sel.filtered = filter.Since != 0 || filter.Until != 0 || len(filter.Where) > 0; !sel.filtered {
		return newView(l, l.families, sel), nil
	}
	tests, err := l.compile(filter.Where, &sel)
	if err != nil {
		return nil, err
	}
	sel.left = map[*family][]bool{}
	var families []*family
	for _, f := range l.families {
		if !f.undated && (f.last < sel.since || sel.until != 0 && f.first > sel.until) {
			continue
		}
		left, picked := make([]bool, len(f.entries)), 0
		for i := range f.entries {
			e := &f.entries[i]
			inRange := sel.holds(e.call.Time)
			passes := (inRange || e.call.Time == 0) && !slices.ContainsFunc(tests, func(test func(*entry) bool) bool { return !test(e) })
			if left[i] = !inRange || !passes; !left[i] {
				picked++
			} else if passes {
				sel.undated++
			}
		}
		if picked > 0 {
			families = append(families, f)
		}
		if picked > 0 && picked < len(left) {
			sel.left[f] = left
		}
	}
	return newView(l, families, sel), nil
}

// holds reports whether a time is within the range. An unknown time is only within an open one.
func (s *selection) holds(at transcript.Time) bool {
	return s.since == 0 && s.until == 0 || at != 0 && at >= s.since && (s.until == 0 || at <= s.until)
}

// compile returns one test for each dimension that the conditions name, and notes the buckets in sel.
func (l *Ledger) compile(conditions []Condition, sel *selection) ([]func(*entry) bool, error) {
	wanted := map[string][]string{}
	for _, c := range conditions {
		wanted[c.Dimension] = append(wanted[c.Dimension], c.Value)
	}
	var tests []func(*entry) bool
	for _, c := range conditions {
		values, pending := wanted[c.Dimension]
		if !pending {
			continue
		}
		delete(wanted, c.Dimension)
		var test func(*entry) bool
		var err error
		switch c.Dimension {
		case bucketDimension:
			sel.buckets, err = bucketsNamed(values)
		case "session":
			test, err = l.sessionTest(values)
		default:
			test, err = l.valueTest(c.Dimension, values)
		}
		if err != nil {
			return nil, err
		}
		if test != nil {
			tests = append(tests, test)
		}
	}
	return tests, nil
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

// sessionTest picks sessions. A subagent's id picks that subagent and those below it.
func (l *Ledger) sessionTest(prefixes []string) (func(*entry) bool, error) {
	var chosen []*conversation
	for _, prefix := range prefixes {
		if prefix == "" {
			// It would fit every id, and every call has a session.
			continue
		}
		_, c, err := l.find(prefix)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, c)
	}
	return func(e *entry) bool { return slices.ContainsFunc(chosen, e.conversation().isWithin) }, nil
}

func (l *Ledger) valueTest(name string, patterns []string) (func(*entry) bool, error) {
	valueOf, err := l.dimension(name)
	if err != nil {
		return nil, err
	}
	verdicts := map[string]bool{}
	return func(e *entry) bool {
		value := valueOf(e)
		verdict, known := verdicts[value]
		if !known {
			verdict = slices.ContainsFunc(patterns, func(pattern string) bool {
				return matches(strings.ToLower(pattern), strings.ToLower(value)) ||
					name == "model" && l.options.canonical(pattern) == l.options.canonical(value)
			})
			verdicts[value] = verdict
		}
		return verdict
	}, nil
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
