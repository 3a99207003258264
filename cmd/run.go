// Package cmd is convo's command line. It turns flags into a query and hands that to the package
// that answers it. A run is a function of its arguments and an [Env].
package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/term"
)

// Env is the world in which a command runs: its streams, variables, home folder, clock and terminal.
// What is left unset is absent, and is never taken from the process.
type Env console.Env

// SystemEnv returns the environment of the process, and readies the process for [Run].
func SystemEnv() Env { return Env(console.SystemEnv()) }

// Run carries out the command that args name, and returns the exit code: 0 done, 1 failed,
// 2 wrong usage, 3 a check was not met, 4 a check could not be decided.
func Run(ctx context.Context, args []string, env Env) int {
	con := console.New(console.Env(env))
	defer con.Close()
	root := rootCommand(con)
	help := &checkedWriter{w: con.Stdout}
	// cobra would take nil for the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	root.SetIn(con.Stdin)
	root.SetOut(help)
	root.SetErr(con.Stderr)
	root.InitDefaultCompletionCmd()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		registerCompletions(root)
	}
	rejectUnknownSubcommands(root)
	began := false
	noteBeginning(root, &began)

	command, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		err = exit.Usagef("%w", err)
	}
	if err = cmp.Or(help.err, err); err == nil || term.PipeClosed(err) {
		return exit.Done
	}
	if explained, ok := errors.AsType[*exit.Error](err); ok {
		con.Remarks(explained.Remarks)
	}
	con.Remark("%v", err)
	code := exit.Code(err)
	if code == exit.Usage {
		fmt.Fprintf(con.Stderr, "See '%s --help'.\n", command.CommandPath())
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

// noteBeginning sets began when a command starts its work. cobra's own errors have no type, so
// whatever goes wrong before that moment is taken for wrong usage.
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
