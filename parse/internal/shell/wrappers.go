package shell

import (
	"slices"
	"strings"
)

// A role is what a command's first word means for naming the command.
type role uint8

const (
	roleProgram role = iota
	// rolePreparation sets the scene for a later command.
	rolePreparation
	// roleWrapper runs the command in its arguments.
	roleWrapper
	// roleShell may run a script in its arguments.
	roleShell
)

func roleOf(name string) role {
	switch name {
	case "cd", "pushd", "popd", "export", "set", "unset", "source", ".", ":", "[", "shopt", "umask", "ulimit", "trap",
		"Set-Location":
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
	wantsDuration := wrapper == "timeout" || wrapper == "gtimeout"
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case wrapper == "command" && (arg == "-v" || arg == "-V"):
			return nil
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

// inlineScript returns the script that a shell was given with -c, -lc or -Command.
func inlineScript(args []string) (string, bool) {
	for i := 0; i+1 < len(args); i++ {
		arg := args[i]
		letters, isOption := strings.CutPrefix(arg, "-")
		switch {
		case !isOption:
			return "", false
		case strings.EqualFold(letters, "command"):
			return strings.Join(args[i+1:], " "), true
		case strings.EqualFold(letters, "ExecutionPolicy"):
			i++
		case len(letters) > 5 || strings.HasPrefix(letters, "-"):
		case strings.Contains(letters, "c"):
			return args[i+1], true
		case strings.HasSuffix(letters, "o"):
			i++
		}
	}
	return "", false
}
