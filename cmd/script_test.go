package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/rogpeppe/go-internal/testscript"
)

// A suite runs the tests with few collections, since each of their thousands of runs leaves megabytes
// of garbage and keeps nothing. The processes that scripts start keep their own pace.
type suite struct{ *testing.M }

func (s suite) Run() int {
	debug.SetGCPercent(800)
	return s.M.Run()
}

func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){
		"convo": func() { os.Exit(Run(context.Background(), os.Args[1:], SystemEnv())) },
	})
}

// TestScripts runs convo as a process. A script has an empty home, the cases in $CASES, and in
// $BILL a small folder whose costs can be worked out by hand (see writeBill).
func TestScripts(t *testing.T) {
	cases, err := filepath.Abs(casesFolder)
	if err != nil {
		t.Fatal(err)
	}
	bill := writeBill(t)
	testscript.Run(t, testscript.Params{
		UpdateScripts: os.Getenv("CONVO_UPDATE_SCRIPTS") != "",
		Dir:           filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "TZ": "UTC", "CASES": cases, "BILL": bill} {
				env.Setenv(name, value)
			}
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "field": scriptField},
	})
}

// scriptExits is "exits CODE ARGS...", which runs convo and wants that exit code.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("convo", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// scriptField is "field PATH VALUE...", which checks the JSON on stdout. In a path such as
// rows.*.cost_usd, a * stands for every item of a list.
func scriptField(ts *testscript.TestScript, _ bool, args []string) {
	decoder := json.NewDecoder(strings.NewReader(ts.ReadFile("stdout")))
	decoder.UseNumber()
	var document any
	ts.Check(decoder.Decode(&document))
	got := valuesAt(document, strings.Split(args[0], "."))
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", args[1:]) {
		ts.Fatalf("%s is %q, want %q", args[0], got, args[1:])
	}
}

func valuesAt(value any, path []string) (found []string) {
	switch value := value.(type) {
	case map[string]any:
		if len(path) == 0 {
			return []string{"object"}
		}
		if member, present := value[path[0]]; present {
			return valuesAt(member, path[1:])
		}
		return []string{"absent"}
	case []any:
		for i, item := range value {
			if len(path) > 0 && (path[0] == "*" || path[0] == strconv.Itoa(i)) {
				found = append(found, valuesAt(item, path[1:])...)
			}
		}
		return found
	case nil:
		return []string{"null"}
	default:
		return []string{fmt.Sprint(value)}
	}
}
