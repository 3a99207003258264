package pi

import (
	"cmp"
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A parser folds the entries of a file. Files that were joined give a thread for each header.
type parser struct {
	state
	// Builder is nil until the first session begins.
	*build.Builder
	writer *Variant
	src    format.Source
	out    *transcript.Transcript
	// at is where the entry being folded will stand in the tree.
	at node
	// heading is a title line whose header is yet to come.
	heading *entry
}

// state is what must be known of a session to read on. It holds no transcript text.
type state struct {
	// Place is the session's index in the transcript, where the threads of its subagents follow it.
	Place int
	Tree  tree
	// Created is the time of the header. A fork's copied entries are older.
	Created transcript.Time
	// Prompts are the versions of the system prompt that nodes point to.
	Prompts []systemPrompt
	// Awaited maps the id of each unanswered tool call to its index.
	Awaited map[string]int32
	// Failed is true while the latest request is one that failed, and may yet be retried.
	Failed bool
	// Skill is the one that the current turn began with.
	Skill string
	// Background is true from when a notice or a schedule woke the agent until the next prompt.
	Background bool
	// Above is the top-level session of the file that the header names. A fork's header names its
	// source just as a subagent's names its parent, so a later entry has to tell which this is.
	Above string
	// Requests maps the index of each unanswered tool use that starts a subagent to the key of its task.
	Requests map[int32]transcript.Key
}

// resume gives a new parser the saved state, if there is one.
func resume(p *parser, saved []byte) (format.Parser[entry], error) {
	threads := p.out.Threads
	if saved == nil || len(threads) == 0 {
		return p, nil
	}
	if err := format.RestoreState(saved, &p.state); err != nil {
		return nil, err
	}
	if p.Place >= len(threads) || len(p.Tree.Turns) != len(threads[p.Place].Turns) {
		return nil, format.ErrStaleState
	}
	p.Builder = build.New(p.src, threads[p.Place])
	p.Tree.index()
	return p, nil
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) {
	p.markReverted()
	return format.SaveState(&p.state)
}

// Fold implements [format.Parser].
func (p *parser) Fold(e *entry, line int) {
	switch {
	case e.Type == "session":
		p.openFile(e)
		return
	case e.Type == "title":
		p.heading = &entry{Title: e.Title, Source: e.Source}
		return
	case e.Type == "message_end":
		p.out.Warn("unsupported", "this is the output of pi --mode json, which is not counted: give the session's file", line)
		return
	case e.ID == "" && e.Timestamp == "":
		return
	case p.Builder == nil:
		p.openFile(&entry{ID: p.writer.SessionOf(p.src.Path)})
	}
	if e.Message.Details.damaged && p.writer.BucketOf(e.Message.ToolName) == transcript.BucketAgent {
		p.out.Warn("bad_record", "the results of a subagent tool could not be read, so their usage may be missing", line)
	}
	switch {
	case p.Sidecar:
		p.advise(e)
	case !p.Tree.repeats(e):
		p.add(e)
	}
}

func (p *parser) add(e *entry) {
	if e.time >= p.Created {
		p.Touch(e.time)
	}
	if e.Type == "branch_summary" {
		p.summariseBranch(e)
	}
	p.enter(e)
	p.apply(e)
	p.leave()
}

// openFile begins the session of a file, which is a subagent's if it lies below another session's folder.
func (p *parser) openFile(header *entry) {
	p.open(header)
	p.entitle(header)
	if p.heading != nil {
		p.entitle(p.heading)
		p.heading = nil
	}
	session, name := p.writer.placeOf(p.src.Path)
	switch {
	case session == "" || session == header.ID:
	case isAdvisor(p.src.Path):
		*p.Thread = transcript.Thread{Agent: p.Agent, ID: session, CWD: p.CWD, Sidecar: true}
	default:
		p.Subagent, p.Session, p.Task = true, session, transcript.KeyOf([]byte(name))
	}
}

func (p *parser) entitle(e *entry) {
	if e.Title != "" {
		p.Title, p.Named = p.Excerpt(string(e.Title), format.SummaryLength), e.Source == "user"
	}
}

func (p *parser) open(header *entry) {
	p.markReverted()
	origin := cmp.Or(header.ParentSession, header.BranchedFrom)
	source := p.writer.SessionOf(origin)
	above, _ := p.writer.placeOf(origin)
	p.Builder = build.New(p.src, &transcript.Thread{Agent: p.writer.Agent, ID: header.ID, CWD: header.CWD, Forked: source != "", ForkedFrom: source})
	p.Touch(header.time)
	p.out.Threads = append(p.out.Threads, p.Thread)
	// Version 1 names the first model in its header.
	root := node{Turn: transcript.None, Prompt: transcript.None, Model: header.ModelID, Effort: header.ThinkingLevel}
	p.state = state{
		Place: len(p.out.Threads) - 1, Created: header.time, Above: cmp.Or(above, source), Tree: tree{Nodes: []node{root}},
		Awaited: map[string]int32{}, Requests: map[int32]transcript.Key{},
	}
	p.Tree.index()
}

// sessionOf returns the id in the name of a session's file, which may be from another system.
func sessionOf(file string) string {
	name := path.Base("/" + strings.ReplaceAll(file, `\`, "/"))
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "/"), ".jsonl")
	if _, id, ok := strings.Cut(name, "Z_"); ok {
		return id
	}
	return name
}

func (p *parser) apply(e *entry) {
	switch e.Type {
	case "message":
		p.message(e)
	case "model_change":
		_, withoutProvider, _ := strings.Cut(e.Model, "/")
		p.at.Model, p.at.Chosen = cmp.Or(e.ModelID, withoutProvider), true
	case "thinking_level_change":
		p.at.Effort = e.ThinkingLevel
	case "compaction":
		p.compact(e)
	case "branch_summary":
		p.Arrive(transcript.PartSummary, "", len(e.Summary), 0)
	case "usage", "model_usage":
		p.call(e, &e.Usage, transcript.Setting{Model: e.Model}, transcript.PurposeOther)
	case "custom_message":
		p.inject(e, e.CustomType, e.Content)
		if e.CustomType == "async-result" {
			p.wake()
		}
	case "session_init":
		p.beginSubagent(e)
	case "title_change":
		p.entitle(e)
	case "context_edit":
		if e.TargetID == e.ParentID {
			p.noteRetry()
		}
	case "session_info":
		p.Title = p.Excerpt(e.Name, format.SummaryLength)
		p.Named = p.Title != 0
	}
}

// summariseBranch adds the call that summed up the branch being left, under that branch's model.
func (p *parser) summariseBranch(e *entry) {
	left, _ := p.Tree.find(e.FromID)
	call := p.call(e, &e.Usage, transcript.Setting{Model: left.Model}, transcript.PurposeOther)
	p.Show(transcript.Message{Time: e.time, Kind: transcript.MessageInjected, Name: "branch summary", Text: e.Summary, Call: call, Tool: transcript.None})
}

func (p *parser) compact(e *entry) {
	call := p.call(e, &e.Usage, transcript.Setting{Model: p.at.Model}, transcript.PurposeCompaction)
	p.extend(e.time, false)
	compaction := transcript.Compaction{Key: e.key, Time: e.time, Keep: p.Here(), Place: transcript.PlaceLocal}
	if e.Method == "remote" {
		compaction.Place = transcript.PlaceRemote
	}
	if e.TokensBefore > 0 && e.TokensBefore <= format.MaxTokens {
		compaction.Before = e.TokensBefore
	}
	if kept, ok := p.Tree.firstKept(e); ok {
		compaction.Keep = kept.Start
	}
	p.Compact(compaction, call, e.Summary)
}

// call adds the call that an entry was billed for, and returns its index or [transcript.None].
func (p *parser) call(e *entry, billed *usage, setting transcript.Setting, purpose transcript.Purpose) int32 {
	tokens := billed.tokens()
	if tokens.Total() == 0 && !e.Message.isFinishedReply() {
		return transcript.None
	}
	call := transcript.Call{
		Key: e.key, Time: e.time, Usage: tokens, Stated: format.Dollars(float64(billed.Cost)), Purpose: purpose,
		Searches: format.Size(billed.Server.Searches), Context: billed.context(),
	}
	if p.Background {
		call.Flags = transcript.Background
	}
	return p.AddCall(call, []byte(e.loggedID()), setting)
}
