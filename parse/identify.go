package parse

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/export"
	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/internal/sqlite"
)

// A FileKind says what a file is to convo.
type FileKind uint8

// The kinds of file.
const (
	// OtherFile is any other file, or none.
	OtherFile FileKind = iota
	ExportFile
	// AgentFile is a transcript, or any other file in a folder where an agent keeps them.
	AgentFile
	// HistoryFile is the history or one of the files beside it, whether or not it exists yet.
	HistoryFile
	// DatabaseFile is any other SQLite database, or the journal of one.
	DatabaseFile
)

// Identify tells what the file at path is, so that a command can refuse to write over it. The
// path must not be a symbolic link. The options say where the agents' folders are, and
// historyDir where the history is.
func Identify(path string, opts Options, historyDir string) FileKind {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	dir, name := filepath.Split(path)
	if strings.HasPrefix(strings.ToLower(name), history.FileName) && isSameFile(dir, historyDir) {
		return HistoryFile
	}
	info, err := os.Stat(path)
	exists := err == nil && info.Mode().IsRegular()
	if exists && isDatabase(path) || isJournal(path) {
		return DatabaseFile
	}
	if !exists {
		return OtherFile
	}
	switch agent := agentOfFile(path); {
	case agent == export.Agent().Name:
		return ExportFile
	case agent != "" || isInAgentFolder(path, opts.home()):
		return AgentFile
	}
	return OtherFile
}

// agentOfFile returns the name of the agent that a file's first records belong to, or "".
func agentOfFile(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	if agent := scan.New(agents(), 1).Identify(filepath.ToSlash(path), file); agent != nil {
		return agent.Name
	}
	return ""
}

// isInAgentFolder covers the files that content does not identify: a transcript that is still
// empty or is damaged, and the pieces of a session that is stored as a tree of small files.
func isInAgentFolder(path string, home format.Home) bool {
	all := agents()
	roots := find.Roots(all, home)
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		probe := format.Probe{Path: filepath.ToSlash(path), IsDir: true}
		_, tree := format.Find(all, func(f *format.Format) bool { return f.Store != nil && f.Recognises(probe) })
		if tree != nil || slices.ContainsFunc(roots, func(root string) bool { return isSameFile(root, path) }) {
			return true
		}
	}
	return false
}

func isDatabase(path string) bool {
	const headSize = 100
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	return err == nil && sqlite.IsDatabase(head)
}

// isJournal reports whether SQLite would take path for a part of the database beside it.
func isJournal(path string) bool {
	return slices.ContainsFunc([]string{"-wal", "-shm", "-journal"}, func(suffix string) bool {
		database, found := strings.CutSuffix(path, suffix)
		return found && isDatabase(database)
	})
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return cmp.Or(errA, errB) == nil && os.SameFile(infoA, infoB)
}
