package cmd

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/convo/convo/cmd/internal/console"
)

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	inlineCode   = regexp.MustCompile("`[^`]+`")
	shownCommand = regexp.MustCompile(`(?m)^\$ (.*)`)
	// A placeholder is a word such as SESSION or [PATH...], which makes a line a pattern and no command.
	placeholder = regexp.MustCompile(`\s\[?[A-Z]+\b|\.\.\.`)
	link        = regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)\s]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, _ := filepath.Glob(filepath.Join(docsFolder, "*.md"))
	top, _ := filepath.Glob(filepath.Join("..", "*.md"))
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	return append(pages, top...)
}

// shellCommands returns the words of each simple command in a script. Every variable and substitution is 1.
func shellCommands(t *testing.T, script string) (commands [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Errorf("%v in %s", err, script)
		return nil
	}
	shell := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "IFS" {
				return " "
			}
			return "1"
		}),
		CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(w, "1")
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "1", nil },
	}
	for node := range syntax.Preorder(file) {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			words, err := expand.Fields(shell, call.Args...)
			if err != nil {
				t.Fatalf("%v in %s", err, script)
			}
			commands = append(commands, words)
		}
	}
	return commands
}

// scriptsOnPage leaves out workflows, whose steps a test of their own runs.
func scriptsOnPage(page string) (scripts []string) {
	for _, block := range fencedCode.FindAllStringSubmatch(page, -1) {
		switch block[1] {
		case "sh":
			scripts = append(scripts, block[2])
		case "console":
			for _, line := range shownCommand.FindAllStringSubmatch(block[2], -1) {
				scripts = append(scripts, line[1])
			}
		}
	}
	for _, code := range inlineCode.FindAllString(fencedCode.ReplaceAllString(page, ""), -1) {
		// Prose may name a command without its arguments, so only those with a flag are whole.
		if strings.HasPrefix(code, "`convo ") && strings.Contains(code, " -") && !placeholder.MatchString(code) {
			scripts = append(scripts, strings.NewReplacer("`", "", `\|`, "|", "\n", " ").Replace(code))
		}
	}
	return scripts
}

// scriptsInHelp drops the explanation that stands two spaces after each example.
func scriptsInHelp(command *cobra.Command) (scripts []string) {
	for line := range strings.Lines(strings.ReplaceAll(command.Example, "\\\n", "")) {
		if script, _, _ := strings.Cut(strings.TrimSpace(line), "  "); strings.Contains(script, "convo") {
			scripts = append(scripts, script)
		}
	}
	for _, child := range command.Commands() {
		scripts = append(scripts, scriptsInHelp(child)...)
	}
	return scripts
}

func TestDocumentedCommandsAreAccepted(t *testing.T) {
	root := rootCommand(console.New(console.Env{}))
	root.InitDefaultCompletionCmd()
	scripts := scriptsInHelp(root)
	for _, page := range manualPages(t) {
		scripts = append(scripts, scriptsOnPage(readText(t, page))...)
	}
	t.Chdir(t.TempDir())
	tried := map[string]bool{}
	for _, script := range scripts {
		for _, words := range shellCommands(t, script) {
			if line := strings.Join(words, " "); strings.HasPrefix(line+" ", "convo ") && !tried[line] {
				tried[line] = true
				checkAccepted(t, root, words[1:])
			}
		}
	}
	if len(tried) < len(root.Commands()) {
		t.Errorf("only %d command lines were found", len(tried))
	}
}

// checkAccepted runs a command in an empty home, where one that asks for the demo must also find what it names.
func checkAccepted(t *testing.T, root *cobra.Command, args []string) {
	t.Helper()
	if command, rest, _ := root.Find(args); command.Name() == "update" || command.Name() == "explore" {
		// One would use the network, and the other needs a terminal.
		if err := command.ParseFlags(rest); err != nil {
			t.Errorf("convo %s: %v", strings.Join(args, " "), err)
		}
		return
	}
	interrupted := func(ctx context.Context) (context.Context, context.CancelFunc) { return context.WithTimeout(ctx, 0) }
	got := runConvo(t, Env{Interruptible: interrupted}, args...)
	if got.code == exitUsage || got.code == exitFailed && slices.Contains(args, "--demo") {
		t.Errorf("convo %s exited %d: %s", strings.Join(args, " "), got.code, got.stderr)
	}
}

func TestLinksInTheManualResolve(t *testing.T) {
	t.Parallel()
	prose := func(page string) string { return fencedCode.ReplaceAllString(readText(t, page), "") }
	for _, page := range manualPages(t) {
		for _, found := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(page), ""), -1) {
			target, anchor := page, found[2]
			if strings.Contains(found[1], ":") {
				continue
			} else if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(prose(target), -1), isAnchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}
