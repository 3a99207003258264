package cmd

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/convo/convo/parse"
)

const modulePath = "github.com/convo/convo/"

// layers lists the project's folders from the top down. A package may import those of its own line
// and of later lines. It belongs to the line that names the longest part of its path.
func layers() [][]string {
	in := func(folder string, names ...string) (folders []string) {
		for _, name := range names {
			folders = append(folders, folder+"/"+name)
		}
		return folders
	}
	return [][]string{
		{"cmd"},
		in("cmd/internal", "explore", "mcp", "live", "hook", "upkeep", "export", "bench", "demo/generate"),
		{"cmd/internal/console"},
		{"cmd/internal/query"},
		{"cmd/internal/view/overview"},
		in("cmd/internal/view", "show", "saving", "outlook", "quota", "verdict"),
		{"cmd/internal/view/tables"},
		{"cmd/internal/view"},
		{"cmd/internal/gate"},
		{"cmd/internal"},
		{"report"},
		in("analyze", "advice", "current", "drivers", "feed", "forecast", "hits", "limits", "narrative"),
		{"analyze"},
		{"analyze/ledger"},
		{"analyze/timeline"},
		{"analyze/price"},
		{"parse/watch"},
		{"parse"},
		append(in("parse/internal", parse.Agents()...), "parse/internal/agents"),
		{"parse/internal/dialects"},
		{"parse/internal"},
		{"parse/mask"},
		{"parse/transcript"},
	}
}

func isUnder(folder string) func(string) bool {
	return func(top string) bool { return strings.HasPrefix(folder+"/", top+"/") }
}

// layerOf returns the index of a folder's line, or -1 if it is in none.
func layerOf(folder string) int {
	layer, longest := -1, 0
	for i, line := range layers() {
		for _, top := range line {
			if isUnder(folder)(top) && len(top) > longest {
				layer, longest = i, len(top)
			}
		}
	}
	return layer
}

// importFault says why the package in a folder must not import another, or returns "" if it may.
func importFault(folder, imported string) string {
	from := func(tops ...string) bool { return slices.ContainsFunc(tops, isUnder(folder)) }
	target, ours := strings.CutPrefix(imported, modulePath)
	to := func(tops ...string) bool { return slices.ContainsFunc(tops, isUnder(target)) }
	pure := from("report", "analyze", "parse/mask", "parse/transcript") && !from("analyze/price/internal/generate")
	switch {
	case ours && layerOf(target) < layerOf(folder):
		return "imports point down the list of layers"
	case folder != "cmd" && to("github.com/spf13"):
		return "only cmd knows about flags"
	case folder == "cmd" && to("analyze", "parse") && !to("parse/transcript"):
		return "cmd only turns flags into a query"
	case pure && (to("os", "io/fs", "net", "log") || to("parse") && !to("parse/mask", "parse/transcript")):
		return "this package works on values, and does no input or output"
	case from("parse") && to("log"):
		return "parse does not print"
	case from("parse") && !from("parse/internal/format") && to("net/http"):
		// Package format takes only the names of status codes from it.
		return "parse does not use the network"
	case from("parse/transcript") && to("github.com", "golang.org"):
		return "the neutral model needs only the standard library"
	default:
		return ""
	}
}

func TestImportsPointDownwards(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, ".") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil || layerOf(path.Dir(name)) < 0 {
			t.Errorf("%s is in no layer, or cannot be read: %v", name, err)
			return nil
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if fault := importFault(path.Dir(name), imported); fault != "" {
				t.Errorf("%s must not import %s: %s", name, imported, fault)
			}
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
