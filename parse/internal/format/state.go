package format

import "github.com/convo/convo/parse/transcript"

// StateAfter returns how a conversation stands whose last turn has an outcome.
func StateAfter(outcome transcript.Outcome) transcript.State {
	switch outcome {
	case transcript.OutcomeOpen:
		return transcript.StateRunning
	case transcript.OutcomeCompleted:
		return transcript.StateFinished
	case transcript.OutcomeFailed:
		return transcript.StateFailed
	case transcript.OutcomeInterrupted, transcript.OutcomeReverted:
		return transcript.StateStopped
	default:
		return transcript.StateUnknown
	}
}
