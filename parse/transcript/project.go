package transcript

import (
	"regexp"
	"slices"
	"strings"
)

// Project returns the repository's name or, failing that, the name of the working directory,
// with a worktree folded into the repository that it belongs to.
func (t *Thread) Project() string {
	if t.Repository != "" {
		return t.Repository
	}
	// The path is from the machine that wrote the transcript, which may be of another system.
	dirs := strings.FieldsFunc(t.CWD, func(r rune) bool { return r == '/' || r == '\\' })
	if len(dirs) == 0 {
		return t.CWD
	}
	for i := range len(dirs) - 1 {
		if repository := repositoryOfWorktree(dirs[:i], dirs[i], dirs[i+1:]); repository != "" {
			return repository
		}
	}
	return dirs[len(dirs)-1]
}

// A Windows path starts with a drive or a server. WSL mounts the drives below /mnt.
var windowsPath = regexp.MustCompile(`^([A-Za-z]:|\\\\|/mnt/[a-z]/)`)

// OnWindows reports whether the working directory is on Windows, where letter case does not tell
// one folder from another.
func (t *Thread) OnWindows() bool { return windowsPath.MatchString(t.CWD) }

// repositoryOfWorktree returns the repository's name if dir is a folder that holds worktrees, and
// otherwise "". The folders above dir may be none, and those below it are at least one.
func repositoryOfWorktree(above []string, dir string, below []string) string {
	parent, name := "", strings.ToLower(dir)
	if len(above) > 0 {
		parent = above[len(above)-1]
	}
	switch name {
	case ".worktrees", ".worktree", ".trees", ".conductor":
		if parent != "" && !isHome(above) {
			return parent
		}
		return repositoryInSharedFolder(below)
	case "workspaces":
		if strings.EqualFold(strings.TrimPrefix(parent, "."), "conductor") {
			return repositoryInSharedFolder(below)
		}
		return ""
	case "worktrees":
		return repositoryOfPlainFolder(above, parent, below)
	}
	for _, suffix := range [...]string{".worktrees", "-worktrees", "__worktrees", "_worktrees"} {
		if len(dir) < len(suffix) || !strings.EqualFold(dir[len(dir)-len(suffix):], suffix) {
			continue
		}
		if owner := dir[:len(dir)-len(suffix)]; namesRepository(owner) {
			return owner
		}
		return repositoryInSharedFolder(below)
	}
	return ""
}

// repositoryOfPlainFolder is [repositoryOfWorktree] for a folder that is called just "worktrees".
func repositoryOfPlainFolder(above []string, parent string, below []string) string {
	ofTool := strings.HasPrefix(parent, ".")
	switch {
	case ofTool && len(above) > 1 && !isHome(above[:len(above)-1]):
		return above[len(above)-2]
	case parent == ".codex" && len(below) > 1:
		return below[1]
	case parent == ".cursor":
		return below[0]
	case !isHome(above) && strings.HasPrefix(below[0], parent+"-"):
		// The worktree is named after the folder that holds it, so that folder is the repository.
		return parent
	}
	return repositoryInSharedFolder(below)
}

// A generated id is hexadecimal, has a digit, and may be followed by the name of a task.
var generatedID = regexp.MustCompile(`^([0-9a-f]{4,})(-.*)?$`)

// repositoryInSharedFolder reads the path below a folder that holds the worktrees of many repositories.
// Managers lay it out as REPO/NAME, ID/REPO or HOST/OWNER/REPO/NAME. A lone NAME tells nothing.
func repositoryInSharedFolder(below []string) string {
	if len(below) < 2 {
		return ""
	}
	if id := generatedID.FindStringSubmatch(below[0]); id != nil && strings.ContainsAny(id[1], "0123456789") {
		return below[1]
	}
	if len(below) > 3 && slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, below[0]) {
		return below[2]
	}
	return below[0]
}

// namesRepository is false for the first word of a folder such as "git-worktrees".
func namesRepository(word string) bool {
	general := []string{"git", "my", "ci", "agent", "claude", "codex", "cursor"}
	return word != "" && word[0] != '.' && !slices.Contains(general, strings.ToLower(word))
}

// isHome tells a home folder, under which tools keep the worktrees of any repository. The longest
// is a Windows one as WSL sees it, /mnt/c/Users/NAME.
func isHome(dirs []string) bool {
	n := len(dirs)
	return slices.Equal(dirs, []string{"root"}) || n >= 2 && n <= 4 && (dirs[n-2] == "home" || strings.EqualFold(dirs[n-2], "Users"))
}
