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

// An importRule says what the packages under a folder may import. The first rule that fits holds.
type importRule struct {
	under string
	// may lists folders of this module.
	may []string
	// never lists other packages.
	never []string
}

func importRules() []importRule {
	noIO := []string{"os", "os/exec", "io/fs", "net", "net/http", "log"}
	rules := []importRule{
		{under: "cmd/convo", may: []string{"cmd"}},
		{under: "cmd/internal", may: []string{"cmd/internal", "report", "analyze", "parse"}},
		{under: "cmd", may: []string{"cmd/internal", "report", "analyze", "parse"}},
		{under: "report", may: []string{"report/internal", "analyze", "parse/mask", "parse/transcript"}, never: noIO},
		{under: "analyze/price/internal/generate", may: []string{"analyze/price", "parse/transcript"}},
		{under: "analyze/price", may: []string{"analyze/price/internal", "parse/transcript"}, never: noIO},
		{under: "analyze", may: []string{"analyze/price", "parse/mask", "parse/transcript"}, never: noIO},
		{under: "parse/mask", may: []string{"parse/transcript"}, never: noIO},
		{under: "parse/transcript", never: append(noIO, "github.com", "golang.org")},
	}
	shared := []string{"parse/transcript", "parse/mask", "parse/internal/format", "parse/internal/jsonl", "parse/internal/shell", "parse/internal/arguments",
		"parse/internal/build", "parse/internal/sqlite"}
	// OpenSwarm's tools are those of the agent that it drives.
	rules = append(rules, importRule{under: "parse/internal/openswarm", may: append(slices.Clip(shared), "parse/internal/claude"), never: []string{"log", "net/http"}})
	for _, agent := range parse.Agents() {
		rules = append(rules, importRule{under: "parse/internal/" + agent, may: shared, never: []string{"log", "net/http"}})
	}
	return append(rules,
		importRule{under: "parse/internal", may: append(shared, "parse/internal/scan"), never: []string{"log"}},
		importRule{under: "parse", may: []string{"parse/internal", "parse/mask", "parse/transcript"}, never: []string{"log", "net/http"}},
	)
}

func isUnder(folder string) func(string) bool {
	return func(top string) bool { return strings.HasPrefix(folder+"/", top+"/") }
}

func TestImportsPointDownwards(t *testing.T) {
	rules, checked := importRules(), 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, ".") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		rule := slices.IndexFunc(rules, func(r importRule) bool { return isUnder(path.Dir(name))(r.under) })
		if err != nil || rule < 0 {
			t.Errorf("%s is in no layer, or cannot be read: %v", name, err)
			return nil
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			folder, ours := strings.CutPrefix(imported, modulePath)
			if ours && !slices.ContainsFunc(rules[rule].may, isUnder(folder)) || !ours && slices.ContainsFunc(rules[rule].never, isUnder(imported)) {
				t.Errorf("%s must not import %s", name, imported)
			}
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
