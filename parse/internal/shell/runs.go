package shell

import (
	"bytes"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// RunsReach is how much of a command [Runs] looks at, in bytes. It is more than [Reach], since a
// long prompt is often written to a file before the program is run.
const RunsReach = 32 << 10

// A Run is one program that a command line runs.
type Run struct {
	Program string
	// Detached is true if the shell does not wait for it.
	Detached bool
}

// Runs lists every program that a command line runs, in any pipe, list or substitution. A name that
// is only an argument, or text in a here-document, is not among them.
func Runs(command []byte) []Run {
	var l lister
	l.script(command[:min(len(command), RunsReach)], false)
	return l.runs
}

type lister struct {
	runs   []Run
	shells int
}

func (l *lister) script(text []byte, detached bool) {
	failed := false
	// See search.script for the recovery, and for why the iterator is called directly.
	syntax.NewParser(syntax.RecoverErrors(8)).StmtsSeq(bytes.NewReader(text))(func(stmt *syntax.Stmt, err error) bool {
		if failed = failed || err != nil; !failed {
			l.statement(stmt, detached)
		}
		return !failed
	})
	if head, _, found := bytes.Cut(text, []byte("<<")); found && failed {
		l.script(head, detached)
	}
}

func (l *lister) statement(stmt *syntax.Stmt, detached bool) {
	detached = detached || stmt.Background
	syntax.Walk(stmt, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			if node != stmt {
				l.statement(node, detached)
			}
			return node == stmt
		case *syntax.CallExpr:
			argv := make([]string, len(node.Args))
			for i, word := range node.Args {
				argv[i] = spell(word.Parts, false)
			}
			l.command(argv, detached)
		}
		return true
	})
}

func (l *lister) command(argv []string, detached bool) {
	for len(argv) > 0 {
		name := baseName(argv[0])
		switch role := roleOf(name); {
		case role == roleWrapper:
			argv = unwrap(name, argv[1:])
			continue
		case runsPackage(name):
			argv = packageCommand(argv[1:])
			continue
		case role == roleShell && l.shells < mostShells:
			if script, ok := inlineScript(argv[1:]); ok {
				l.shells++
				l.script([]byte(script), detached)
			}
		}
		l.runs = append(l.runs, Run{name, detached})
		return
	}
}

func runsPackage(name string) bool { return name == "npx" || name == "bunx" || name == "pnpx" }

// packageCommand returns the command among the arguments of npx, without a version such as @latest.
func packageCommand(args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if at < 0 {
		return nil
	}
	name, _, _ := strings.Cut(baseName(args[at]), "@")
	return append([]string{name}, args[at+1:]...)
}
