package cmd

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) showCommand() *cobra.Command {
	var story view.Story
	c := &cobra.Command{
		Use:     "show SESSION [PATH...]",
		Short:   "One session in depth, turn by turn",
		GroupID: groupCause,
		Long: `Show one session: where it came from, its task list, how its context grew, and
what each turn cost. SESSION is the start of a session's or subagent's id, or
"last". --sort and --top arrange the list of turns.`,
		Example: `  convo show last
  convo show cd613e30 --turn 4
  convo show cd613e30 --turn 4 --full | less
  convo show last --project billing --format html > session.html`,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "" {
				return usageErrorf("name a session by the start of its id, or as \"last\"; `convo sessions` lists them")
			}
			return a.show(c.Context(), args[0], args[1:], &story)
		},
	}
	a.commonFlags(c, formatsWithPage()...)
	a.orderFlags(c)
	c.Flags().Var(&checkedValue{set: func(text string) error {
		number, err := strconv.Atoi(strings.TrimPrefix(text, "#"))
		if story.Turn = &number; err != nil {
			return errors.New("want the number of a turn, such as 1")
		}
		return nil
	}}, "turn", "open turn `N`: its text, thinking, tool calls and errors")
	c.Flags().BoolVar(&story.Full, "full", false, "do not clip texts")
	return c
}

func (a *app) show(ctx context.Context, prefix string, paths []string, story *view.Story) error {
	q, err := a.queryWith(ctx, paths, func(s *source) {
		s.parse.Detail, s.parse.Shorten = slices.ContainsFunc(paths, readsOnce), story.Shorten
	})
	if err != nil {
		return err
	}
	if story.Detail, err = a.findSession(q, prefix); err != nil {
		return err
	}
	if err := story.CheckTurn(); err != nil {
		return err
	}
	q.View, q.Totals = story.View, story.View.Totals()
	missing, err := readStory(ctx, q, story)
	if err != nil {
		return err
	}
	document, err := view.Show(&q.Request, story)
	if err != nil {
		return err
	}
	return a.answerWith(q, document, append(q.View.Warnings(), missing...))
}

// readsOnce reports whether a path is a stream, whose texts must be kept when it is first read.
func readsOnce(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func (a *app) findSession(q *query, prefix string) (*analyze.Detail, error) {
	detail, err := q.View.Detail(prefix)
	switch {
	case err == nil:
		return detail, nil
	case !errors.Is(err, analyze.ErrNoSession):
		return nil, &exitError{exitUsage, err}
	}
	a.warn(q.View.Warnings())
	a.explainEmpty(q.loaded)
	if _, err := q.ledger.Detail(prefix); err == nil {
		a.explainNoMatch(q)
		return nil, errors.New("the filters leave no call to show")
	}
	if prefix == "last" {
		return nil, errors.New("there is no session to show")
	}
	if _, err := os.Lstat(prefix); err == nil {
		return nil, exitErrorf(exitFailed, "no session or subagent has the id %q; to read that path, run: convo show last %s", prefix, quoteForShell(prefix, a.OS))
	}
	return nil, exitErrorf(exitFailed, "no session or subagent has an id that starts with %q; to list them, run: %s", prefix, q.Command("sessions"))
}
