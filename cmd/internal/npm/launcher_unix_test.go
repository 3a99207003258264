//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/testtool"
)

const thisTarget = runtime.GOOS + "_" + runtime.GOARCH

// installed lays the packages out as npm does, with a shell script for the program, and returns the command that starts the launcher.
func installed(t *testing.T, target, script string, args ...string) *exec.Cmd {
	t.Helper()
	node := testtool.Find(t, "node")
	inBuild(t, "1.2.3", "#!/bin/sh\n"+script, target)
	must(t, (&release{name: "convo"}).assemble())
	folders, err := os.ReadDir(packageFolder(""))
	must(t, err)
	must(t, os.Mkdir("node_modules", 0o700))
	for _, folder := range folders {
		must(t, os.Rename(packageFolder(folder.Name()), filepath.Join("node_modules", strings.TrimSuffix("convo-"+folder.Name(), "-"+mainFolder))))
	}
	command := exec.CommandContext(t.Context(), node, append([]string{"node_modules/convo/" + launcherFile}, args...)...)
	command.Env = []string{"HOME=" + t.TempDir()}
	return command
}

func checkRun(t *testing.T, command *exec.Cmd, code int, stdout, inStderr string) {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	got, err := command.Output()
	if command.ProcessState.ExitCode() != code || string(got) != stdout || !strings.Contains(stderr.String(), inStderr) {
		t.Errorf("got %v, %q and %q; want exit %d, %q and %q", err, got, &stderr, code, stdout, inStderr)
	}
}

func TestLauncherPassesOnArgumentsStreamsAndExitCode(t *testing.T) {
	command := installed(t, thisTarget, `read -r line; printf '%s|' "$line" "$@"; echo remark >&2; exit 7`, "--version", "a b", "", "$HOME *")
	command.Stdin = strings.NewReader("input\n")
	checkRun(t, command, 7, "input|--version|a b||$HOME *|", "remark")
}

func TestLauncherPassesOnSignals(t *testing.T) {
	for trap, want := range map[string]string{"trap 'exit 9' TERM": "exit status 9", "": "signal: terminated"} {
		command := installed(t, thisTarget, trap+"\necho ready; while kill -0 $PPID; do sleep 0.05; done")
		stdout, err := command.StdoutPipe()
		must(t, err)
		must(t, command.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		must(t, err)
		must(t, command.Process.Signal(syscall.SIGTERM))
		if err := command.Wait(); err == nil || err.Error() != want {
			t.Errorf("with %q: got %v, want %s", trap, err, want)
		}
	}
}

func TestLauncherReportsAClosedPipeAsAShellDoes(t *testing.T) {
	checkRun(t, installed(t, thisTarget, "kill -PIPE $$"), 128+int(syscall.SIGPIPE), "", "")
}

func TestLauncherExplainsWhyThereIsNoProgram(t *testing.T) {
	checkRun(t, installed(t, "windows_amd64", ""), exit.Failed, "", "only for win32-x64")

	command := installed(t, thisTarget, "")
	platforms, _ := filepath.Glob("node_modules/convo-*")
	must(t, os.RemoveAll(platforms[0]))
	checkRun(t, command, exit.Failed, "", filepath.Base(platforms[0])+" is missing")
}
