// Package format says what an agent's package gives to package parse, and holds what parsers share.
//
// An [Agent] has folders, a table of tools, and a [Format] for each way in which it writes. A format
// recognises a source from a [Probe] of its beginning, and reads it as JSON [Records], as a [Store]
// or as other text. Where several agents write the same records, one package reads that dialect for
// them all, and [Attribute] decides whose a source is.
package format

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// An Agent is all that convo knows of one coding agent.
type Agent struct {
	// Name is the value of the agent dimension, such as "claude".
	Name string
	// Programs are the names besides Name by which a shell command runs the agent, such as that of its package.
	Programs []string
	// Roots lists the folders and files where the agent keeps sessions. They need not exist.
	Roots func(Home) []string
	// Ignores, if set, names the agent's files and folders that a walk must not open: secrets,
	// settings, temporary files, spilled tool output. The path has forward slashes.
	Ignores func(path string) bool
	// Opens, if set, names files that a walk is to open although their extension is not one of the usual
	// ones, such as .jsonl and .db. It is given only the file's name.
	Opens func(name string) bool
	// Classify gives a tool's bucket and label. It runs after loading, so that a better table
	// also improves the history.
	Classify func(transcript.ToolKind) (transcript.Bucket, string)
	Formats  []Format
	// Setup, if set, says what a person must do before the agent's usage can be read. It returns ""
	// if the agent is not installed.
	Setup func(Home) string
	// Retention, if set, says when the agent deletes its own transcripts.
	Retention func(Home) []Retention
	// Client, if set, says what the program does with a conversation, and which settings change that.
	Client func() transcript.Client
	// HookSettings, if set, reads which hooks each installation of the program is set to run.
	HookSettings func(Home) []transcript.HookSettings
}

// A Retention is how long an agent keeps the transcripts of one installation.
type Retention struct {
	Days int
	// Setting names what changes it, in File.
	Setting, File string
}

// Home is the environment in which an agent's folders are found.
type Home struct {
	// Dir is the user's home folder.
	Dir string
	// OS is a value of runtime.GOOS.
	OS     string
	Getenv func(name string) string
}

// A Format is one way in which an agent writes. Exactly one of Records, Store and Text is set.
type Format struct {
	// Name is stored in the history, so it never changes.
	Name string
	// Version rises whenever the parser would read the same source differently.
	Version int
	// LocalTimes is true if its times name no zone, and are read in the system's.
	LocalTimes bool
	// Recognises tells the format by content.
	Recognises func(Probe) bool
	// Continues, if set, tells records that stay with this format once a source is known to be in it,
	// although by themselves they look like another format's.
	Continues func(record []byte) bool
	// Dialect names the record format if several agents write it, and Claims tells this agent's
	// sources from theirs. Both come from a [Writer].
	Dialect string
	Claims  func(Probe) Claim

	// Records reads JSON.
	Records Records
	// Store reads a database or a tree of files.
	Store Store
	// Text reads any other text, such as CSV, after it was decompressed and made UTF-8. It warns of
	// a bad line and goes on. An error says why it had to stop, and quotes none of the text.
	Text func(src Source, text io.Reader, into *transcript.Transcript) error
}

// A Probe is the beginning of a file or, for a folder, just its path.
type Probe struct {
	// Path has forward slashes. It is a hint only: a transcript may have any name.
	Path  string
	IsDir bool
	// Entries are those of a folder, sorted by name, or nil if it has not been listed.
	Entries []fs.DirEntry
	// Head is the first bytes of the file, after decompression.
	Head []byte
	// Record is one whole JSON object from near the start, or nil if there is none. Formats are
	// asked about each of the first records in turn, until one says yes. Of a source that ends
	// inside its first record they are also shown what there is, only to choose the warning.
	Record []byte
}

// MayHold is false if the probe is of a folder that is known to have nothing of a name in it. A walk
// asks about every folder, so a format should try this before it asks the disk.
func (p Probe) MayHold(name string) bool {
	return p.IsDir && (p.Entries == nil || slices.ContainsFunc(p.Entries, func(e fs.DirEntry) bool { return e.Name() == name }))
}

// A Source is what a parser is told about the thing that it reads.
type Source struct {
	// Path has forward slashes, and is "-" for standard input.
	Path string
	// Detail asks for Thread.Messages and Thread.Tasks.
	Detail bool
	// Kinds is parse.Options.Kinds. Parsers use it through [Source.Shows].
	Kinds transcript.MessageKinds
	// Shorten is parse.Options.Shorten. Parsers use it through [Source.Kept].
	Shorten func(transcript.Message) string
	// Programs are those of all agents. A shell command that runs one is recorded as a launch.
	Programs []Program
}

// Shows reports whether messages of a kind are wanted. Injected text is wanted along with prompts, since
// only a later record may tell that it was one, as with a slash command.
func (s Source) Shows(kind transcript.MessageKind) bool {
	return s.Detail && (s.Kinds == 0 || s.Kinds.Has(kind) || kind == transcript.MessageInjected && s.Kinds.Has(transcript.MessagePrompt))
}

// Kept returns a message with as much of its text as the caller of package parse wants.
func (s Source) Kept(m transcript.Message) transcript.Message {
	if s.Shorten == nil {
		return m
	}
	// A credential must be masked before it can be cut. Only the part that is kept, and a little more,
	// is searched, since most of a long text is dropped anyway.
	const margin = 256
	kept := s.Shorten(m)
	if head := m.Text[:min(len(m.Text), len(kept)+margin)]; kept != "" && kept != m.Text && mask.Text(head) != head {
		m.Text = mask.Text(m.Text)
		kept = s.Shorten(m)
	}
	m.Text = kept
	return m
}

// A Store is a database or a tree of small files, which is read in parts.
type Store interface {
	// Files lists what changes on disk when the store does, such as a database and its log. It is
	// nil when only Parts can tell.
	Files(path string) []string
	// Read calls want for each part, such as one session, with a token that changes whenever the
	// part does. It reads those that are wanted and yields a transcript for each, with Part set.
	Read(ctx context.Context, src Source, want func(part, token string) bool, yield func(*transcript.Transcript)) error
}
