// Package hook answers the events that a client sends to a command before it spends money: a session
// is resumed, a prompt is submitted, or a tool is about to run.
//
// A client takes whatever is not one JSON object for a part of the prompt, and an exit code of 2 for a
// veto. So the hook prints one object or nothing, and never fails. It has two jobs. It gives warnings,
// which are listed in warnings.go and change nothing. And it holds the user to the budgets of
// config.toml, by the rules in budget.go.
package hook

import (
	"context"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/convo/convo/cmd/internal/config"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	// The hook waits this long for the history, and then reads the session's own files. Those are
	// enough for a warning, but a budget also counts what other files hold.
	warningPatience = 300 * time.Millisecond
	budgetPatience  = time.Second
	// runPatience ends a run that is stuck anywhere else, such as on an unreachable network drive.
	runPatience = 5 * time.Second
)

// Run reads an event and prints the reply, if there is one.
func Run(ctx context.Context, con *console.Console, q query.Query) {
	serve(ctx, con, func(ctx context.Context, e *event) (reply, error) {
		// A run that is given up on must not share its runner with the console, which closes it.
		own := console.New(con.Env)
		defer own.Close()
		return answer(ctx, own, q, e)
	})
}

// Refuse reads an event and tells the person why the hook cannot work.
func Refuse(ctx context.Context, con *console.Console, problem error) {
	serve(ctx, con, func(context.Context, *event) (reply, error) { return reply{}, problem })
}

// serve prints what decide makes of the event. A failure is told once for each prompt, and a signal
// ends the run in silence.
func serve(ctx context.Context, con *console.Console, decide func(context.Context, *event) (reply, error)) {
	// What cannot be recovered from, such as a lack of memory, would otherwise end Go with exit code 2.
	debug.SetTraceback("crash")
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()

	e := live.ReadInput[event](ctx, con.Stdin)
	if e.moment() == otherMoment {
		return
	}
	r, err := live.Within(ctx, runPatience, func(ctx context.Context) (reply, error) { return decide(ctx, &e) })
	if err != nil && ctx.Err() == nil && e.moment() == beforePrompt {
		r = tell(describeFailure(err))
	}
	r.print(con.Stdout)
}

// A situation is an event, with all that is known about its session.
type situation struct {
	*event
	live.Glance
	guard    config.Guard
	currency report.Currency
	// client is that of the session, and is zero while the session is unknown.
	client transcript.Client
	now    time.Time
	marks  marks
}

func answer(ctx context.Context, con *console.Console, q query.Query, e *event) (reply, error) {
	reader, err := con.Runner.Prepare(q)
	if err != nil {
		return reply{}, err
	}
	s := &situation{event: e, guard: reader.Config.Guard, currency: reader.Config.Currency, now: reader.Now(), marks: marksIn(reader.Config.DataDir)}
	patience := warningPatience
	if s.guard.HasBudget() {
		patience = budgetPatience
	} else if e.moment() == beforeTool {
		return reply{}, nil
	}
	if s.Glance = e.Glance(ctx, con, reader, patience); ctx.Err() != nil {
		return reply{}, ctx.Err()
	}
	if s.Session != nil {
		s.client = reader.Analyze.Clients[s.Session.Agent]
	}
	switch {
	case e.moment() == beforeTool:
		return s.judgeTool(), nil
	case e.moment() == onResume:
		return tell(s.warnings()...), nil
	case s.isTyped():
		return s.judgePrompt(), nil
	default:
		return reply{}, nil
	}
}

// isTyped is false for a subagent's task and a client's own prompts, which would be lost if blocked.
func (s *situation) isTyped() bool {
	isAutomatic := s.client.Hooks.IsAutomatic
	return s.SubagentID.Value == "" && (isAutomatic == nil || !isAutomatic(s.Prompt.Value))
}

func (s *situation) time() transcript.Time { return transcript.Time(s.now.UnixMilli()) }

// inCurrency words some amounts in the person's currency, and names its rate.
func (s *situation) inCurrency(amounts report.Cell) string {
	if rate := s.currency.Rate(); rate != "" {
		return s.currency.Words(amounts) + ", at " + rate
	}
	return s.currency.Words(amounts)
}

// sessionID prefers the client's word, which is there before the transcript is.
func (s *situation) sessionID() string {
	if s.SessionID.Value == "" && s.Session != nil {
		return s.Session.ID
	}
	return s.SessionID.Value
}
