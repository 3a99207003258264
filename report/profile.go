package report

import (
	"io"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report/internal/pprof"
)

// WriteProfile writes samples as a compressed pprof profile of cost, in nano-dollars, and of tokens.
// A stack is a project, a session, its subagents, a category and a label. pprof prints the comments
// above its reports.
func WriteProfile(w io.Writer, samples []analyze.Sample, comments ...string) error {
	return pprof.Write(w, samples, comments)
}
