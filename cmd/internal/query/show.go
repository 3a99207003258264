package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

func checkShow(q *Query, _ time.Time) error {
	if q.Operand == "" {
		return exit.Usagef("name a session by the start of its id, or as \"last\"; `convo sessions` lists them")
	}
	return nil
}

func storyOf(q *Query) *view.Story { return &view.Story{Turn: q.Turn, Full: q.Full} }

// prepareShow keeps the texts of a stream on the first reading, as there can be no second one.
func prepareShow(q *Query, r *Reader) error {
	r.Parse.Detail, r.Parse.Shorten = slices.ContainsFunc(q.Paths, isStream), storyOf(q).Shorten
	return nil
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func buildShow(ctx context.Context, s *Selection) (report.Document, error) {
	story := storyOf(&s.Query)
	var err error
	if story.Detail, err = s.findSession(s.Query.Operand); err != nil {
		return report.Document{}, err
	}
	if err := story.CheckTurn(); err != nil {
		return report.Document{}, err
	}
	s.Narrow(story.View)
	if s.ownWarnings, err = readStory(ctx, s, story); err != nil {
		return report.Document{}, err
	}
	return view.Show(&s.Request, story)
}

func (s *Selection) findSession(prefix string) (*analyze.Detail, error) {
	detail, err := s.View.Detail(prefix)
	switch {
	case err == nil:
		return detail, nil
	case errors.Is(err, analyze.ErrNoSession):
		return nil, s.explainNoSession(prefix)
	default:
		return nil, exit.Usagef("%w", err)
	}
}

// explainNoSession comes with the warnings, since a damaged file may be why the session is missing.
func (s *Selection) explainNoSession(prefix string) error {
	failure := &exit.Error{Code: exit.Failed, Remarks: slices.Concat(view.WarningSummary(s.View.Warnings()), s.Data.explainEmpty())}
	_, unfiltered := s.Data.Whole().Detail(prefix)
	_, noFile := os.Lstat(prefix)
	switch {
	case unfiltered == nil:
		failure.Err, failure.Remarks = errors.New("the filters leave no call to show"), append(failure.Remarks, s.explainNoMatch()...)
	case prefix == "last":
		failure.Err = errors.New("there is no session to show")
	case noFile == nil && !s.Data.Reader.runner.NoPaths:
		failure.Err = fmt.Errorf("no session or subagent has the id %q; to read that path, run: convo show last %s",
			prefix, QuoteForShell(prefix, s.Data.Reader.Parse.OS))
	default:
		failure.Err = fmt.Errorf("no session or subagent has an id that starts with %q; to list them, run: %s", prefix, s.Command("sessions"))
	}
	return failure
}
