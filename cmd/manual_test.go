package cmd

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/convo/convo/cmd/internal/console"
)

var manDir = flag.String("man", "", "keep the man pages in this `folder`, for a release")

// The release takes its man pages from this test. That keeps the command tree unexported, and a
// Markdown renderer out of the program.
func TestManPages(t *testing.T) {
	dir := *manDir
	if dir == "" {
		dir = t.TempDir()
	}
	root := rootCommand(console.New(console.Env{}))
	root.DisableAutoGenTag = true
	root.InitDefaultCompletionCmd()
	namePlaceholders(root)
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "convo", Manual: "convo manual"}, dir); err != nil {
		t.Fatal(err)
	}

	for _, command := range append(root.Commands(), root) {
		if !command.IsAvailableCommand() {
			continue
		}
		name := strings.ReplaceAll(command.CommandPath(), " ", "-")
		page, err := os.ReadFile(filepath.Join(dir, name+".1"))
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{".SH SYNOPSIS", name, "--tz"} {
			if !strings.Contains(string(page), want) {
				t.Errorf("the page of %s lacks %q", name, want)
			}
		}
	}
	checkCaskLists(t, dir)
}

// checkCaskLists holds the Homebrew cask to the pages in a folder. It does not install if it names one that is absent.
func checkCaskLists(t *testing.T, dir string) {
	t.Helper()
	pages, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	want := "    manpages:\n"
	for _, page := range pages {
		want += "      - man/" + page.Name() + "\n"
	}
	if !strings.Contains(readText(t, filepath.Join("..", ".goreleaser.yaml")), want+"    completions:") {
		t.Errorf("the cask in .goreleaser.yaml should have:\n%s", want)
	}
}

// namePlaceholders makes a page say --agent=NAME where it would print an empty default, --agent=[].
func namePlaceholders(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.DefValue == "" || f.DefValue == "[]" {
			f.DefValue, _ = pflag.UnquoteUsage(f)
		}
	})
	for _, child := range command.Commands() {
		namePlaceholders(child)
	}
}
