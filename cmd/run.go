// Package cmd is convo's command line. A run is a function of its arguments and an [Env].
package cmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/term"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/report"
)

// An app is one run: its world, and the flags that commands share.
type app struct {
	Env
	flags   flags
	history *parse.History
}

// Run carries out the command that args name, and returns the exit code: 0 done, 1 failed,
// 2 wrong usage, 3 a check was not met, 4 a check could not be decided.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env.withDefaults()}
	defer a.closeHistory()
	root := a.rootCommand()
	help := &checkedWriter{w: a.Stdout}
	// cobra would take nil for the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	root.SetIn(a.Stdin)
	root.SetOut(help)
	root.SetErr(a.Stderr)
	root.InitDefaultCompletionCmd()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		registerCompletions(root)
	}
	rejectUnknownSubcommands(root)
	began := false
	noteBeginning(root, &began)

	command, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		err = &exitError{exitUsage, err}
	}
	if err = cmp.Or(help.err, err); err == nil || term.PipeClosed(err) {
		return exitDone
	}
	a.remark("%v", err)
	code := exitCode(err)
	if code == exitUsage {
		fmt.Fprintf(a.Stderr, "See '%s --help'.\n", command.CommandPath())
	}
	return code
}

// rejectUnknownSubcommands makes a command that only holds others fail on a word that is none of
// them, where cobra would print its help and succeed.
func rejectUnknownSubcommands(root *cobra.Command) {
	for _, c := range root.Commands() {
		if !c.Runnable() {
			c.Args, c.RunE = cobra.NoArgs, func(c *cobra.Command, _ []string) error { return c.Help() }
		}
	}
}

// noteBeginning tells a command's own errors from cobra's, which have no type: whatever goes
// wrong before a command begins is wrong usage.
func noteBeginning(c *cobra.Command, began *bool) {
	if run := c.RunE; run != nil {
		c.RunE = func(c *cobra.Command, args []string) error {
			*began = true
			return run(c, args)
		}
	}
	for _, child := range c.Commands() {
		noteBeginning(child, began)
	}
}

// remark tells the user something on stderr. It may quote paths and names, so it is made safe.
func (a *app) remark(format string, args ...any) {
	lines := strings.Split("convo: "+strings.TrimSpace(fmt.Sprintf(format, args...)), "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = report.Text(line).String()
		}
	}
	fmt.Fprintln(a.Stderr, strings.Join(lines, "\n"))
}

// A checkedWriter keeps the first error, which cobra ignores when it prints help.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.err = cmp.Or(c.err, err)
	return n, err
}
