package parse

import (
	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// warnUnrecognised says why a source is no transcript, if the user had reason to expect one.
func (t *tracker) warnUnrecognised(read *transcript.Transcript, source *find.Source, res *scan.Result) {
	switch why := res.Unrecognised; {
	case why == 0 || t.mayYetBegin(source, why):
	case res.Cut && !source.PromisesLines():
		read.Warn(scan.KindIncomplete, scan.CutMessage, 0)
	case source.Named || why == scan.NoRecords && source.PromisesLines():
		read.Warn(scan.KindNotTranscript, why.String(), 0)
	}
}

// mayYetBegin tells a watched source whose first record is still to come.
func (t *tracker) mayYetBegin(source *find.Source, why scan.Reason) bool {
	early := why == scan.Empty || why == scan.Unfinished
	if s := t.streams[source.Path]; s != nil {
		// A program may print a banner long before its first record.
		return !s.ended && (early || why == scan.NoRecords)
	}
	return t.awaitsPaths && early && !isStream(*source)
}
