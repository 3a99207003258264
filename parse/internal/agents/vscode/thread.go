package vscode

import (
	"cmp"
	"strconv"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func buildThread(src format.Source, root *node, requests []*request) *transcript.Thread {
	// An exported session has no id of its own, but its results name it.
	id := cmp.Or(root.plain("sessionId"), requests[len(requests)-1].Result.Metadata.SessionID, requests[0].Result.Metadata.SessionID, requests[0].identity(""))
	b := build.New(src, &transcript.Thread{
		Agent: name, ID: id, Origin: "interactive", CWD: cmp.Or(workspaceOf(src.Path), pathOfURI(root.plain("workingDirectory"))),
	})
	b.NoContext = true
	b.Title = b.Excerpt(cmp.Or(root.plain("customTitle"), root.plain("computedTitle")), format.SummaryLength)
	b.Touch(format.TimeOfMillis(root.number("creationDate")))
	for _, r := range requests {
		w := work{Builder: b, request: r, call: transcript.None, shown: readDisplay(r.Display)}
		w.add()
	}
	return b.Thread
}

// A work adds one request to a thread.
type work struct {
	*build.Builder
	*request
	id    string
	start transcript.Time
	// call is the index of the request's usage, or None.
	call  int32
	shown display
}

func (w *work) add() {
	start, end := w.span()
	w.id, w.start = w.identity(w.Thread.ID), start
	if owner := w.Result.Metadata.SessionID; w.isCopy() && owner != w.Thread.ID {
		w.Forked, w.ForkedFrom = true, cmp.Or(owner, w.ForkedFrom)
	} else {
		w.Touch(start)
		w.Touch(end)
	}
	continues := w.Turn() != nil && (w.Confirmation != "" || w.IsSystemInitiated)
	if continues {
		w.Inject(start, "continuation", string(w.Message))
		w.Extend(start, false)
	} else {
		w.Prompt(transcript.KeyOf([]byte(w.id)), start, string(w.Message))
	}
	w.addUsage()
	w.addRounds()
	w.addCompactions(end)
	w.Extend(end, true)
	w.addOutcome(end)
	if w.cut && !continues {
		w.SetOutcome(transcript.OutcomeReverted)
	}
}

func (w *work) setting(model string) transcript.Setting {
	return transcript.Setting{Model: model, Version: w.Participant.Version}
}

func (w *work) addUsage() {
	call := transcript.Call{Time: w.start, Usage: w.usage(), Duration: w.elapsed(), Grain: transcript.GrainTurn, Flags: transcript.CacheUnsplit}
	rounds, outcome := w.Result.Metadata.Rounds, w.outcome()
	switch {
	case w.Credits != nil:
		call.Stated, call.Flags = w.charge(), call.Flags|transcript.Charged
	case call.Usage.Total() == 0:
		if len(rounds) > 0 || outcome != transcript.OutcomeOpen && outcome != transcript.OutcomeFailed && w.shown.reply != "" {
			w.Incomplete = "VS Code logged no usage for a request"
		}
		return
	case len(rounds) > 1 || len(rounds) == 0 && outcome != transcript.OutcomeCompleted || call.Usage.Input == 0:
		call.Flags |= transcript.Partial
	}
	w.call = w.AddCall(call, []byte(w.id), w.setting(w.model()))
}

func (w *work) addRounds() {
	replied := false
	for _, r := range w.Result.Metadata.Rounds {
		at := cmp.Or(format.TimeOfMillis(r.Timestamp), w.start)
		w.Extend(at, true)
		if r.Thinking != "" {
			w.Think(at, w.call, string(r.Thinking))
		}
		if r.Reply != "" {
			replied = true
			w.Say(at, w.call, string(r.Reply))
		}
		for i := range r.ToolCalls {
			w.addTool(&r.ToolCalls[i], at)
		}
	}
	if !replied && w.shown.reply != "" {
		w.Say(w.start, w.call, w.shown.reply)
	}
}

// addCompactions bills a summary's usage only where no credits cover it.
func (w *work) addCompactions(at transcript.Time) {
	for i, s := range w.Result.Metadata.Summaries {
		id, call := []byte(w.id+"/summary/"+strconv.Itoa(i)), int32(transcript.None)
		if usage := s.usage(); w.Credits == nil && usage.Total() > 0 {
			paid := transcript.Call{Time: at, Usage: usage, Purpose: transcript.PurposeCompaction, Grain: transcript.GrainTurn}
			call = w.AddCall(paid, id, w.setting(cmp.Or(s.Model, w.model())))
		}
		w.Compact(transcript.Compaction{Key: transcript.KeyOf(id), Time: at, Keep: w.Here(), Before: int64(max(0, s.Before)), Place: transcript.PlaceLocal}, call, s.Text)
	}
}

func (w *work) addOutcome(at transcript.Time) {
	switch outcome, logged := w.outcome(), w.Result.Error; {
	case outcome == transcript.OutcomeInterrupted:
		w.Interrupt(at)
	case outcome == transcript.OutcomeFailed && logged != nil:
		failure := transcript.APIError{Key: transcript.KeyOf([]byte(w.id + "/error")), Time: at}
		if logged.RateLimited || logged.OverQuota {
			failure.Kind = transcript.ErrorRateLimit
		}
		w.Fail(failure, logged.Message)
	default:
		w.SetOutcome(outcome)
	}
}
