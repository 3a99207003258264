package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// tree is the folder named storage in which releases up to 1.1 keep a JSON file for each session,
// message and part.
type tree struct{ writer format.Writer }

func isTree(p format.Probe) bool {
	if !p.MayHold("message") {
		return false
	}
	sessions, _ := os.ReadDir(path.Join(p.Path, "message"))
	return slices.ContainsFunc(sessions, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), sessionPrefix) })
}

func (tree) Files(string) []string { return nil }

func (t tree) Read(ctx context.Context, src format.Source, want func(part, token string) bool, yield func(*transcript.Transcript)) error {
	files, err := sessionFiles(os.DirFS(src.Path))
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(files)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		s := treeSession{root: os.DirFS(src.Path), id: id, file: files[id], out: &transcript.Transcript{Path: src.Path, Part: id}}
		messages := s.list(path.Join("message", id))
		if want(id, s.token(messages)) {
			s.read(messages, reading{t.writer, src})
			yield(s.out)
		}
	}
	return nil
}

// sessionFiles returns each session's own file by its id. It is "" where only messages are left.
func sessionFiles(root fs.FS) (map[string]string, error) {
	folders, err := fs.ReadDir(root, "message")
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, folder := range folders {
		if strings.HasPrefix(folder.Name(), sessionPrefix) {
			files[folder.Name()] = ""
		}
	}
	names, err := fs.Glob(root, "session/*/"+sessionPrefix+"*.json*")
	for _, name := range documents(names) {
		files[idOf(name)] = name
	}
	return files, err
}

func idOf(file string) string {
	id, _, _ := strings.Cut(path.Base(file), ".json")
	return id
}

// packings are what may follow ".json" in a name.
var packings = [...]string{"", ".gz", ".zst", ".zstd"}

// documents keeps the JSON files among sorted names. Of a plain and a compressed one, it keeps the first.
func documents(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool {
		_, packing, isJSON := strings.Cut(path.Base(name), ".json")
		return !isJSON || path.Base(name)[0] == '.' || !slices.Contains(packings[:], packing)
	})
	return slices.CompactFunc(names, func(a, b string) bool { return idOf(a) == idOf(b) })
}

// A treeSession is one session of a tree. Its paths are relative to root.
type treeSession struct {
	root     fs.FS
	id, file string
	out      *transcript.Transcript
}

// list returns the JSON files of a folder in order of their ids, which rise with time.
func (s *treeSession) list(folder string) []string {
	entries, err := fs.ReadDir(s.root, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.warn(folder, err)
	}
	var files []string
	for _, entry := range entries {
		files = append(files, path.Join(folder, entry.Name()))
	}
	return documents(files)
}

func (s *treeSession) parts(messageFile string) []string {
	return s.list(path.Join("part", idOf(messageFile)))
}

// token covers the session, its messages, and the parts of the newest, since only those still change.
func (s *treeSession) token(messages []string) string {
	const newest = 3
	files := append([]string{s.file}, messages...)
	for _, file := range messages[max(0, len(messages)-newest):] {
		files = append(files, s.parts(file)...)
	}
	var state []byte
	for _, file := range files {
		if info, err := fs.Stat(s.root, file); err == nil {
			state = fmt.Append(state, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return tokenOf(state)
}

func tokenOf(state []byte) string {
	key := transcript.KeyOf(state)
	return fmt.Sprintf("%016x%016x", key.Hi, key.Lo)
}

func (s *treeSession) read(files []string, from reading) {
	var messages []*message
	for _, file := range files {
		s.decode(file, func(data []byte) error {
			m, err := decodeV1(idOf(file), data)
			if err == nil {
				messages = append(messages, m)
			}
			return err
		})
	}
	// The counter in ids wraps about every two years.
	slices.SortStableFunc(messages, func(a, b *message) int { return cmp.Compare(a.Created, b.Created) })

	info := s.session()
	if info.Created == 0 {
		// Without its time, a fork whose own file is lost would be billed for its copies.
		info.Created = createdByID(s.id, messages)
	}
	thread := new(transcript.Thread)
	a := newAssembler(thread, &info, from)
	for i, m := range messages {
		for _, file := range s.parts(m.ID.Value) {
			s.decode(file, func(data []byte) error { return m.decodePart(idOf(file), data) })
		}
		a.add(m)
		messages[i] = nil
	}
	a.finish()
	s.out.Threads = []*transcript.Thread{thread}
}

// session reads the session's own file.
func (s *treeSession) session() session {
	var info sessionInfo
	if s.file != "" && !s.decode(s.file, func(data []byte) error { return format.Unmarshal(data, &info) }) {
		info = sessionInfo{}
	}
	info.ID = s.id
	result := info.session()
	var project struct {
		Worktree string `json:"worktree"`
	}
	// Without its project a session is named after its folder, so there is nothing to warn of.
	for _, packing := range packings {
		if data, err := s.load(path.Join("project", info.ProjectID+".json"+packing)); err == nil && format.Unmarshal(data, &project) == nil {
			result.Root = project.Worktree
			break
		}
	}
	return result
}

// decode passes a file's content to use, and warns of any fault.
func (s *treeSession) decode(file string, use func(data []byte) error) bool {
	data, err := s.load(file)
	if err == nil {
		err = use(data)
	}
	if err != nil {
		s.warn(file, err)
	}
	return err == nil
}

var errNotRegular = errors.New("not a regular file")

func (s *treeSession) load(name string) ([]byte, error) {
	if info, err := fs.Stat(s.root, name); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errNotRegular)
	}
	file, err := s.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return scan.Document(file)
}

// warn names the file at fault, unless so many are that a list would be of no use. The file may be
// half written, so its session is read again on the next run.
func (s *treeSession) warn(file string, err error) {
	const mostNamed = 10
	if len(s.out.Problems) >= mostNamed {
		file = "further files"
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	s.out.Warn(format.Unreadable, file+": "+err.Error(), 0)
}
