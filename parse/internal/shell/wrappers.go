package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A role is what a command's first word means for naming the command.
type role uint8

const (
	roleProgram role = iota
	// rolePreparation prepares for a later command, as cd and export do, or decides whether it runs.
	rolePreparation
	// roleWrapper runs the command in its arguments.
	roleWrapper
	// roleShell may run a script in its arguments.
	roleShell
)

func roleOf(name string) role {
	switch name {
	case "cd", "pushd", "popd", "export", "set", "unset", "source", ".", ":", "[", "shopt", "umask", "ulimit", "trap",
		"Set-Location", "exit", "return", "break", "continue":
		return rolePreparation
	case "sudo", "doas", "env", "timeout", "gtimeout", "time", "nice", "ionice", "nohup", "setsid", "stdbuf", "exec",
		"command", "builtin", "caffeinate":
		return roleWrapper
	case "bash", "sh", "zsh", "dash", "ksh", "fish", "pwsh", "powershell":
		return roleShell
	}
	return roleProgram
}

// takesValue tells the options of a wrapper that use up the next word.
func takesValue(wrapper, option string) bool {
	var options []string
	switch wrapper {
	case "sudo", "doas":
		options = []string{"-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "--user", "--group", "--chdir"}
	case "env":
		options = []string{"-u", "-C", "--unset", "--chdir"}
	case "timeout", "gtimeout":
		options = []string{"-k", "-s", "--kill-after", "--signal"}
	case "time":
		options = []string{"-f", "-o", "--format", "--output"}
	case "nice", "ionice":
		options = []string{"-n", "-c", "--adjustment"}
	case "stdbuf":
		options = []string{"-i", "-o", "-e"}
	case "exec":
		options = []string{"-a"}
	case "caffeinate":
		options = []string{"-t", "-w"}
	}
	return slices.Contains(options, option)
}

// unwrap returns the command among a wrapper's arguments, which is empty if it runs none.
func unwrap(wrapper string, args []string) []string {
	wantsDuration, split := wrapper == "timeout" || wrapper == "gtimeout", false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case wrapper == "command" && (arg == "-v" || arg == "-V"):
			return nil
		case wrapper == "env" && !split && splitOption(arg) != "":
			// Its value is the command's first words, perhaps after more of env's own.
			value := strings.TrimPrefix(arg[len(splitOption(arg)):], "=")
			args, i, split = splitFirst(value, args[i+1:]), -1, true
		case takesValue(wrapper, arg):
			i++
		case strings.HasPrefix(arg, "-") || strings.Contains(arg, "="):
		case wantsDuration:
			wantsDuration = false
		default:
			return args[i:]
		}
	}
	return nil
}

// splitOption returns env's -S as it is spelled at the head of arg, or "".
func splitOption(arg string) string {
	const long = "--split-string"
	if strings.HasPrefix(arg, long) {
		return long
	}
	if value, ok := strings.CutPrefix(strings.TrimLeft(arg, "-iv"), "S"); ok && arg[0] == '-' {
		return arg[:len(arg)-len(value)]
	}
	return ""
}

// splitFirst splits value into words and puts them before rest. An empty value is the first of rest.
func splitFirst(value string, rest []string) []string {
	if value == "" && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(value)) {
		if err == nil {
			words = append(words, spell(word.Parts, false))
		}
	}
	return append(words, rest...)
}

// inlineScript returns the script that a shell was given with -c, -lc or -Command. After -c it is
// the first word that is no option.
func inlineScript(args []string) (string, bool) {
	inline := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "" || arg[0] != '-' && arg[0] != '+' {
			return arg, inline
		}
		switch letters := arg[1:]; {
		case i+1 == len(args):
		case arg == "--":
			return args[i+1], inline
		case strings.EqualFold(letters, "command"):
			return strings.Join(args[i+1:], " "), true
		case strings.EqualFold(letters, "ExecutionPolicy"):
			i++
		case len(letters) > 5 || strings.HasPrefix(letters, "-"):
		default:
			inline = inline || strings.Contains(letters, "c")
			if strings.HasSuffix(letters, "o") || letters == "O" {
				i++
			}
		}
	}
	return "", false
}
