// Package mcp serves the reports to a coding agent, over the Model Context Protocol.
//
// The tools are made from the table of reports in package query, and their arguments are the
// reports' flags. A call becomes a query, and its answer is the document that a person would read,
// as Markdown. The caller is a model that may have read anything, so it chooses only what to ask,
// and never what is read or where the answer goes.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

// instructions are all that a client which loads tools on demand shows its model at first.
const instructions = "convo says what coding agents on this machine spent, why, and what would save money."

type server struct {
	con *console.Console
	// base holds the flags that the user started the server with.
	base query.Query
	// running lets one call run at a time, so that many calls need no more memory than one, and do
	// not wait on each other's lock on the history.
	running *semaphore.Weighted
}

// Serve answers a client on the console's stdin and stdout, until it hangs up or the user interrupts.
// Every call reads the source that base names.
func Serve(ctx context.Context, con *console.Console, base query.Query, version string) error {
	ctx, stop := con.Interruptible(ctx)
	defer stop()
	if con.StdoutIsTerminal {
		con.Remark("waiting for an MCP client; `convo help mcp` says how to add this to an agent, and Ctrl-C ends it")
	}
	s := &server{con: con, base: base, running: semaphore.NewWeighted(1)}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "convo", Version: version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range tools() {
		protocol.AddTool(t.definition(), func(call context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			// The SDK waits for the calls that are under way when it stops, so an interrupt must end them.
			call, cancel := context.WithCancel(call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			return s.call(call, &t, request.Params.Arguments), nil
		})
	}
	err := protocol.Run(ctx, answeringTransport{&sdk.IOTransport{Reader: io.NopCloser(con.Stdin), Writer: keptOpen{con.Stdout}}})
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("the connection to the MCP client failed: %w", err)
}

// call answers one call of a tool. A failure is a result too, as only then does the model get to read it.
func (s *server) call(ctx context.Context, t *tool, arguments []byte) *sdk.CallToolResult {
	request, err := t.request(s.base, arguments)
	if err != nil {
		return failure(shortened(err.Error()))
	}
	if request.help != "" {
		return success(request.help)
	}
	text, err := s.answer(ctx, request.Query)
	if err != nil {
		// Such an error may list the titles of sessions, or the names of branches.
		return failure(asData(shortened(explain(err))))
	}
	part, err := excerpt(text, request.fromLine)
	if err != nil {
		return failure(err.Error())
	}
	return success(part)
}

func success(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func failure(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func explain(err error) string {
	lines := []string{err.Error()}
	if explained, ok := errors.AsType[*exit.Error](err); ok {
		lines = append(lines, explained.Remarks...)
	}
	return strings.Join(lines, "\n")
}

// answer returns the whole text of a report, followed by what a person would get on stderr. It reads
// the settings and transcripts anew, and keeps nothing open afterwards.
func (s *server) answer(ctx context.Context, q query.Query) (string, error) {
	if err := s.running.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer s.running.Release(1)
	// The server idles for as long as the agent runs, so it gives its memory back at once.
	defer debug.FreeOSMemory()
	runner := &query.Runner{System: s.con.Runner.System, Now: s.con.Now, SystemZone: s.con.Zone, NoPaths: true}
	defer func() {
		if err := runner.Close(); err != nil {
			s.con.Remark("warning: %v", err)
		}
	}()
	q.Format = report.Markdown
	answer, err := runner.Run(ctx, q)
	if err != nil {
		return "", err
	}
	if answer.Err != nil {
		return "", &exit.Error{Code: exit.Code(answer.Err), Err: answer.Err, Remarks: answer.Remarks}
	}
	text := &cancellableText{ctx: ctx}
	answer.Style.Unescaped = true
	if err := report.Write(text, answer.Document, answer.Style); err != nil {
		return "", err
	}
	return strings.Join(slices.Concat([]string{text.written.String()}, answer.Remarks), "\n"), nil
}

// A cancellableText gathers what is written to it, until its context ends.
type cancellableText struct {
	ctx     context.Context
	written strings.Builder
}

func (t *cancellableText) Write(p []byte) (int, error) {
	if err := t.ctx.Err(); err != nil {
		return 0, err
	}
	return t.written.Write(p)
}

// keptOpen lends the SDK a stream that is not the server's to close.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
