package query

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/convo/convo/analyze/hits"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/search"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func searchReport() Report {
	return Report{
		Name: "search", Topic: Cause, Operand: "TEXT",
		Short: "Find the turns that mention a text, with their cost",
		Long: `List the turns whose prompts hold TEXT, in any letter case, most expensive first.
The tasks of subagents count as prompts. Whole texts are read from the
transcripts; of an export or a deleted transcript only excerpts are left.
Credentials are masked, and never match.`,
		Example: `  convo search refactor --since last-month
  convo search 'rate limit' --in replies,tools
  convo search --regex 'PAY-\d+' --json
  convo search --in tools -- --force`,
		Own: []Param{
			inParam(),
			switchParam("regex", "read TEXT as a regular expression, in Go's syntax", func(q *Query) *bool { return &q.Regex }),
		},
		check:  func(q *Query, _ time.Time) error { _, err := q.pattern(); return err },
		fields: fixed(tables.HitFields), prepare: prepareSearch, build: buildSearch,
	}
}

// searchPlaces gives the kinds of message that each value of --in stands for.
func searchPlaces() map[string]transcript.MessageKinds {
	return map[string]transcript.MessageKinds{
		"prompts": transcript.KindsOf(transcript.MessagePrompt),
		"replies": transcript.KindsOf(transcript.MessageText),
		"tools":   transcript.KindsOf(transcript.MessageToolCall, transcript.MessageToolResult),
	}
}

func inParam() Param {
	return Param{
		Name: "in", Usage: "besides prompts, look in `PLACE[,...]`: replies, or tools (their arguments and results)",
		Kind: List, Suggestions: []string{"replies", "tools", "replies,tools"},
		Set: func(q *Query, text string) error {
			for place := range strings.SplitSeq(text, ",") {
				if place = strings.TrimSpace(place); searchPlaces()[place] == 0 {
					return errors.New("want " + view.OneOf(slices.Sorted(maps.Keys(searchPlaces()))))
				}
				q.In = appended(q.In, place)
			}
			return nil
		},
		Get: func(q *Query) []string { return unlessEmpty(strings.Join(q.In, ",")) },
	}
}

func (q *Query) pattern() (*search.Pattern, error) {
	pattern, err := search.Compile(q.Operand, q.Regex)
	switch {
	case err == nil:
		return pattern, nil
	case strings.TrimSpace(q.Operand) == "":
		return nil, exit.Usagef("the text to search for is empty; give one, as in: convo search refactor")
	case q.Regex:
		return nil, exit.Usagef("the pattern is not a valid regular expression: %s; without --regex it is searched for as it stands", report.Text(err.Error()))
	}
	return nil, exit.Usagef("cannot search for that text: %w", err)
}

func (q *Query) searchedKinds() transcript.MessageKinds {
	kinds := searchPlaces()["prompts"]
	for _, place := range q.In {
		kinds |= searchPlaces()[place]
	}
	return kinds
}

func prepareSearch(q *Query, r *Reader) error {
	// The ledger must keep its texts to be searched, so the search itself leaves them out of its rows.
	r.Analyze.NoText = false
	// Without a history the load reads every file, so it searches them too. A stream cannot be read again anyway.
	pattern, err := q.pattern()
	if err == nil && (len(q.Paths) > 0 || r.Parse.History == nil) {
		r.Parse.Detail, r.Parse.Kinds, r.Parse.Shorten = true, q.searchedKinds(), pattern.Snippet
	}
	return err
}

func buildSearch(ctx context.Context, s *Selection) (report.Document, error) {
	pattern, err := s.Query.pattern()
	if err != nil {
		return report.Document{}, err
	}
	wanted := &hits.Search{Kinds: s.Query.searchedKinds(), Snippet: pattern.Snippet, NoText: s.Query.NoText}
	if !s.Data.Reader.Parse.Detail {
		if err := s.searchSources(ctx, wanted); err != nil {
			return report.Document{}, err
		}
	}
	found := tables.Search(&s.Request, wanted, pattern.Index)
	if note := found.ExcerptNote(); note != "" && !s.ForPeople() {
		s.ownRemarks = append(s.ownRemarks, note)
	}
	return found.Document()
}

// searchSources reads again the sources that the selection touches, and keeps only their matches.
func (s *Selection) searchSources(ctx context.Context, wanted *hits.Search) error {
	var mu sync.Mutex
	var names []parse.SourceName
	hits.EachSource(s.View, func(path, part string) {
		mu.Lock()
		defer mu.Unlock()
		names = append(names, parse.SourceName{Path: path, Part: part})
	})
	options := s.Data.Reader.Parse
	options.Kinds, options.Shorten = wanted.Kinds, wanted.Snippet
	if loading := s.Data.Reader.runner.Loading; loading != nil {
		var finish func()
		options.Progress, finish = loading()
		defer finish()
	}
	return parse.EachThread(ctx, options, names, wanted.Take)
}
