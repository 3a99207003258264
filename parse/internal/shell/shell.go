// Package shell names the program that a shell command runs. It is safe for concurrent use.
package shell

import (
	"bytes"
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/convo/convo/parse/mask"
)

// Reach is how much of a command is looked at, in bytes. The parser recurses, so this also bounds
// its stack.
const Reach = 4096

// mostShells bounds how many inline scripts are parsed for one command.
const mostShells = 4

// Program returns the base name of the first real program in a command line, or "" if it cannot be
// told. It looks through preparation (cd, export, assignments) and wrappers (sudo, env, bash -lc).
// A line that only prepares is named after its first step.
func Program(command []byte) string {
	command = command[:min(len(command), Reach)]
	if name, ok := plainProgram(command); ok {
		return name
	}
	var s search
	s.script(command)
	return s.result()
}

// ProgramOfArgv is [Program] for a command that is already split into words.
func ProgramOfArgv(argv []string) string {
	var s search
	s.command(argv)
	return s.result()
}

// A search goes through commands in order until it meets a real one.
type search struct {
	done    bool
	program string
	// fallback is the first program that runs only if some preparation fails.
	fallback    string
	preparation string
	shells      int
}

func (s *search) result() string {
	if s.done {
		return s.program
	}
	return cmp.Or(s.fallback, s.preparation)
}

func (s *search) script(text []byte) {
	// Recovery closes the quotes and brackets that a cut at Reach left open.
	parser := syntax.NewParser(syntax.RecoverErrors(8))
	// The iterator is called directly, and not in a range loop, because it reports an error even after
	// it was told to stop, which a range loop would turn into a panic.
	parser.StmtsSeq(bytes.NewReader(text))(func(stmt *syntax.Stmt, err error) bool {
		if err == nil {
			syntax.Walk(stmt, s.visit)
		}
		return err == nil && !s.done
	})
	// Recovery cannot close a here-document that was cut. Its command stands before the "<<", so that
	// part is parsed alone.
	if head, _, found := bytes.Cut(text, []byte("<<")); found && !s.done {
		s.script(head)
	}
}

func (s *search) visit(node syntax.Node) bool {
	if s.done {
		return false
	}
	switch node := node.(type) {
	case *syntax.CallExpr:
		argv := make([]string, len(node.Args))
		for i, word := range node.Args {
			argv[i] = spell(word.Parts, false)
		}
		s.command(argv)
		return false
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe && isQuotedWord(node.X) {
			// PowerShell pipes a string in this way, and it is often a password.
			syntax.Walk(node.Y, s.visit)
			return false
		}
		if node.Op != syntax.OrStmt {
			return true
		}
		// After preparation, what follows || only handles its failure: cd x || { echo no; exit 1; }.
		syntax.Walk(node.X, s.visit)
		if !s.done && s.fallback == "" {
			handler := search{shells: s.shells}
			syntax.Walk(node.Y, handler.visit)
			s.fallback, s.shells = cmp.Or(handler.program, handler.fallback), handler.shells
		}
		return false
	case *syntax.DeclClause:
		s.prepare(node.Variant.Value)
		return false
	case *syntax.FuncDecl, *syntax.Word, *syntax.Redirect:
		return false
	}
	return true
}

// isQuotedWord reports whether a statement is nothing but one string in quotes.
func isQuotedWord(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 1 || len(call.Args[0].Parts) != 1 {
		return false
	}
	switch call.Args[0].Parts[0].(type) {
	case *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	}
	return false
}

func (s *search) prepare(name string) {
	if s.preparation == "" {
		s.preparation = name
	}
}

func (s *search) command(argv []string) {
	for len(argv) > 0 {
		name := baseName(argv[0])
		switch roleOf(name) {
		case rolePreparation:
			s.prepare(name)
			return
		case roleWrapper:
			if argv = unwrap(name, argv[1:]); len(argv) > 0 {
				continue
			}
		case roleShell:
			if script, ok := inlineScript(argv[1:]); ok && s.shells < mostShells {
				s.shells++
				s.script([]byte(script[:min(len(script), Reach)]))
				return
			}
		case roleProgram:
		}
		s.done, s.program = true, name
		return
	}
}

// unknown stands for an expansion, whose value the transcript does not hold.
const unknown = "\x00"

// spell returns a word as the shell would pass it on.
func spell(parts []syntax.WordPart, quoted bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescape(part.Value, quoted))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(spell(part.Parts, true))
		default:
			word.WriteString(unknown)
		}
	}
	return word.String()
}

// unescape drops the backslashes that quote. Within double quotes only a few do.
func unescape(text string, quoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// baseName returns the name of the program at a path of any system, or "" if that is too long, has
// control characters or is a credential.
func baseName(path string) string {
	const longest = 64
	name := strings.TrimSuffix(path[strings.LastIndexAny(path, `/\`)+1:], ".exe")
	if len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) || mask.Text(path) != path {
		return ""
	}
	// The path may be a part of a long command, which a kept name must not hold in memory.
	return strings.Clone(name)
}
