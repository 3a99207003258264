package live

import (
	"context"
	"fmt"

	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/parse/transcript"
)

// PrintStatus reads a client's input and prints its status line. It cannot fail, since a client
// shows nothing at all of a command that does. What goes wrong is told in the line.
func PrintStatus(ctx context.Context, con *console.Console, q query.Query) {
	line := newStatusLine(ctx, con)
	line.Problem = line.fill(ctx, con, q)
	fmt.Fprintln(con.Stdout, line)
}

// PrintStatusProblem prints a status line that has no figures from the transcripts, and says why.
func PrintStatusProblem(ctx context.Context, con *console.Console, problem error) {
	line := newStatusLine(ctx, con)
	line.Problem = problem
	fmt.Fprintln(con.Stdout, line)
}

func newStatusLine(ctx context.Context, con *console.Console) *statusLine {
	return &statusLine{Input: ReadInput[clientInput](ctx, con.Stdin), Now: transcript.Time(con.Now().UnixMilli()), Zone: con.Now().Location()}
}

// fill works out the line's figures. If only the session could be read, the day is left unknown.
func (s *statusLine) fill(ctx context.Context, con *console.Console, q query.Query) error {
	reader, err := con.Runner.Prepare(q)
	if err != nil {
		return err
	}
	s.Zone, reader.Parse.Readings = reader.Zone(), s.Input.readings()
	glance := s.Input.Glance(ctx, con, reader, loadPatience)
	s.Session, s.Currency = glance.Session, reader.Config.Currency
	if glance.Problem == nil && !glance.Ledger.IsEmpty() {
		s.Today = new(current.Today(glance.Ledger, s.Now))
		s.Today.LowerBound = s.Today.LowerBound || s.Session == nil && s.Input.Cost.Value.Total > 0
	}
	if glance.Ledger != nil && len(reader.Parse.Readings.Meters) > 0 {
		s.Windows = limits.Latest(glance.Ledger, s.Input.LimitsFilter(glance.Ledger, statusAgent), s.Now-limits.Recent, s.Now)
	}
	return glance.Problem
}
