package query

import (
	"context"
	"math"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/narrative"
	"github.com/convo/convo/cmd/internal/view/show"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// dropped stands for a text that was not kept. It is not UTF-8, so no text is like it.
const dropped = "\xffdropped"

// readStory fills in what the ledger does not hold, and returns a warning for each source that is
// gone. It reads the sources again only if it must, and keeps no more text than will be shown.
func readStory(ctx context.Context, s *Selection, story *show.Story) (missing []analyze.Warning, err error) {
	sources := story.Sources
	read := func(shorten func(transcript.Message) string, turns ...int) {
		options := s.Data.Reader.Parse
		options.Shorten = shorten
		sources, err = parse.Thread(ctx, options, story.Sources)
		if story.Tasks = narrative.TaskList(story.Detail, sources); story.TellsSteps(s.Format) {
			story.Steps = narrative.Tell(story.Detail, sources, turns...)
		}
	}
	switch {
	case story.Turn != nil:
		read(duringTurn(story), *story.Turn)
		// Background work, or a clock that was put back, can leave a step outside its turn's time.
		if slices.ContainsFunc(story.Steps, func(step narrative.Step) bool { return step.Text == dropped }) {
			read(story.Shorten, *story.Turn)
		}
	case story.TellsSteps(s.Format):
		read(story.Shorten)
	case narrative.MayHaveTasks(story.Detail):
		read(func(transcript.Message) string { return "" })
	}
	for _, t := range sources {
		if t.Gone {
			missing = append(missing, analyze.Warning{
				Kind: "source_missing", Path: t.Path, Count: 1,
				Message: "the transcript is gone or unreadable; these are the stored numbers, without its texts",
			})
		}
	}
	story.Gone = missing != nil
	return missing, err
}

// duringTurn keeps only the texts from the start of the opened turn to that of the next.
func duringTurn(story *show.Story) func(transcript.Message) string {
	from, to := transcript.Time(0), transcript.Time(math.MaxInt64)
	for i := range story.Turns {
		if story.Turns[i].Number > *story.Turn {
			to = story.Turns[i].Start
			break
		}
		from = story.Turns[i].Start
	}
	return func(m transcript.Message) string {
		if m.Time != 0 && (m.Time < from || m.Time > to) {
			return dropped
		}
		return story.Shorten(m)
	}
}
