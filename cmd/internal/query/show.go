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
	"github.com/convo/convo/cmd/internal/view/show"
	"github.com/convo/convo/report"
)

func checkShow(q *Query, _ time.Time) error {
	if q.Operand == "" {
		return exit.Usagef("name a session by the start of its id, or as \"last\"; `convo sessions` lists them")
	}
	return nil
}

func storyOf(q *Query) *show.Story { return &show.Story{Turn: q.Turn, Full: q.Full} }

// prepareShow keeps the texts of a stream on the first reading, as there can be no second one.
func prepareShow(q *Query, r *Reader) error {
	r.Parse.Detail, r.Parse.Shorten = slices.ContainsFunc(q.Paths, IsStream), storyOf(q).Shorten
	return nil
}

// IsStream reports whether a path is standard input or a pipe, which can be read only once.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func buildShow(ctx context.Context, s *Selection) (report.Document, error) {
	story := storyOf(&s.Query)
	if err := s.fillStory(ctx, story); err != nil {
		return report.Document{}, err
	}
	return show.Document(&s.Request, story)
}

// fillStory finds the session that the query names, narrows the selection to it and reads its texts.
func (s *Selection) fillStory(ctx context.Context, story *show.Story) (err error) {
	if story.Detail, err = s.findSession(s.Query.Operand); err != nil {
		return err
	}
	// A list of steps takes a turn without a picked call too, since later calls may have sent its results.
	noTurn := story.CheckTurn()
	if noTurn != nil && !story.Listed {
		return noTurn
	}
	s.Narrow(story.View)
	if s.ownWarnings, err = readStory(ctx, s, story); err == nil && len(story.Steps) == 0 {
		return noTurn
	}
	return err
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
	_, unfiltered := s.Data.whole().Detail(prefix)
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
