package shell

import (
	"bytes"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

var commands = map[string]string{
	"go test ./...":                           "go",
	"cd x && FOO=1 go test ./... | tail":      "go",
	"cd /a/b && make":                         "make",
	`cd "my dir"; ./scripts/build.sh`:         "build.sh",
	"cd x":                                    "cd",
	"export A=1\nsource v/bin/act && pytest":  "pytest",
	`bash -lc 'cd x && rg -n "a b"'`:          "rg",
	`/bin/zsh -c "sh -c \"ls -l\""`:           "ls",
	"bash -euo pipefail -c 'make'":            "make",
	"bash run.sh -c x":                        "bash",
	"sudo -u web env -i A=b timeout -k 1 5 x": "x",
	"time nice -n 5 cargo build":              "cargo",
	"env":                                     "env",
	"cd x || exit 1; go test ./...":           "go",
	"cd x || { echo no; exit 1; }; go vet":    "go",
	"cd x || true\ngo vet":                    "go",
	"[ -f x ] || make":                        "make",
	"make || echo no":                         "make",
	"cd x && make || exit 1":                  "make",
	"if [ -f x ]; then exit; fi; make":        "make",
	"exit 1":                                  "exit",
	"exit 1; make":                            "make",
	`bash -lc -- "go vet"`:                    "go",
	`bash -c -e +o posix "go vet"`:            "go",
	`bash -co pipefail "go vet"`:              "go",
	"bash -- run.sh":                          "bash",
	`env -S "go test"`:                        "go",
	`env -iS'A="b c" go test'`:                "go",
	`env --split-string="-u A go" test`:       "go",
	`env -S 'go "test'`:                       "go",
	"env -S":                                  "env",
	"env | sort":                              "env",
	"command -v go":                           "command",
	"(cd web && npm ci) 2>&1":                 "npm",
	"for f in $(ls); do wc -l $f; done":       "wc",
	"if [ -f x ]; then make; fi":              "make",
	"f() { rm x; }; git status":               "git",
	"f () { rm x; }; git status":              "git",
	"# why\n\\ls":                             "ls",
	"A=$(date) B=2":                           "",
	`"$HOME/bin/tool" x`:                      "tool",
	"$EDITOR x":                               "",
	`"C:\Tools\rg.exe" x`:                     "rg",
	"A=1 cat <<EOF\nls\nEOF":                  "cat",
	"":                                        "",
	")":                                       "",
}

func TestProgram(t *testing.T) {
	for command, want := range commands {
		if got := Program([]byte(command)); got != want {
			t.Errorf("Program(%q) = %q, want %q", command, got, want)
		}
	}
}

func TestProgramOfArgv(t *testing.T) {
	for want, argv := range map[string][]string{
		"go":   {"bash", "-lc", "cd x && go vet"},
		"ls":   {"/usr/bin/ls", "-l"},
		"git":  {`C:\Windows\powershell.exe`, "-NoProfile", "-Command", "git", "status"},
		"bash": {"bash", "-lc"},
		"":     nil,
	} {
		if got := ProgramOfArgv(argv); got != want {
			t.Errorf("ProgramOfArgv(%q) = %q, want %q", argv, got, want)
		}
	}
}

func TestLongCommands(t *testing.T) {
	long := strings.Repeat("word\n", Reach)
	for command, want := range map[string]string{
		`A=1 python -c "` + long + `"`:         "python",
		"A=1 cat <<EOF\n" + long + "EOF":       "cat",
		"cd 'x' && cat <<EOF\n" + long + "EOF": "cat",
		strings.Repeat("$(", 1_000_000):        "",
		strings.Repeat("( ", 1_000_000):        "",
	} {
		if got := Program([]byte(command)); got != want {
			t.Errorf("Program(%.20q…) = %q, want %q", command, got, want)
		}
	}
}

func FuzzPlainPathAgreesWithParser(f *testing.F) {
	for command := range commands {
		f.Add([]byte(command))
	}
	f.Fuzz(func(t *testing.T, command []byte) {
		command = command[:min(len(command), Reach)]
		got := Program(command)
		if _, err := syntax.NewParser().Parse(bytes.NewReader(command), ""); err != nil {
			return
		}
		var s search
		s.script(command)
		if want := s.result(); got != want {
			t.Errorf("Program(%q) = %q, but the parser says %q", command, got, want)
		}
	})
}
