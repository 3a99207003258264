package pi

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A parser folds the entries of a file. Files that were joined give a thread for each header.
type parser struct {
	state
	src    format.Source
	out    *transcript.Transcript
	thread *transcript.Thread
	// at is where the entry being folded will stand in the tree.
	at node
}

// state is what must be known of a session to read on. It holds no transcript text.
type state struct {
	// Thread is the session's place in the transcript, where the threads of its subagents follow it.
	Thread int
	Tree   tree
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
}

func begin(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[entry], error) {
	p := &parser{src: src, out: t}
	if saved == nil || len(t.Threads) == 0 {
		return p, nil
	}
	if err := json.Unmarshal(saved, &p.state); err != nil {
		return nil, fmt.Errorf("restoring a pi session: %w", err)
	}
	if p.Thread >= len(t.Threads) || len(p.Tree.Turns) != len(t.Threads[p.Thread].Turns) {
		return nil, format.ErrStaleState
	}
	p.thread = t.Threads[p.Thread]
	p.Tree.index()
	return p, nil
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) {
	p.settle()
	linkJoinedSubagents(p.out.Threads)
	return json.Marshal(&p.state)
}

// Fold implements [format.Parser].
func (p *parser) Fold(e *entry, line int) {
	switch {
	case e.Type == "session":
		p.openFile(e)
		return
	case e.Type == "message_end":
		p.out.Warn("unsupported", "this is the output of pi --mode json, which is not counted: give the session's file", line)
		return
	case e.ID == "" && e.Timestamp == "":
		return
	case p.thread == nil:
		p.openFile(&entry{ID: sessionOf(p.src.Path)})
	}
	if e.Message.Details.damaged && bucketOf(e.Message.ToolName) == transcript.BucketAgent {
		p.out.Warn("bad_record", "the results of a subagent tool could not be read, so their usage may be missing", line)
	}
	if !p.Tree.repeats(e) {
		p.add(e)
	}
}

func (p *parser) add(e *entry) {
	if e.time >= p.Created {
		p.thread.Touch(e.time)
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
	if session, name := placeOf(p.src.Path); session != "" && session != header.ID {
		p.thread.Subagent, p.thread.Session, p.thread.Task = true, session, transcript.KeyOf([]byte(name))
	}
}

func (p *parser) open(header *entry) {
	p.settle()
	source := sessionOf(cmp.Or(header.ParentSession, header.BranchedFrom))
	p.thread = &transcript.Thread{Agent: agentName, ID: header.ID, CWD: header.CWD, Forked: source != "", ForkedFrom: source}
	p.thread.Touch(header.time)
	p.out.Threads = append(p.out.Threads, p.thread)
	// Version 1 names the first model in its header.
	root := node{Turn: transcript.None, Prompt: transcript.None, Model: header.ModelID, Effort: header.ThinkingLevel}
	p.state = state{Thread: len(p.out.Threads) - 1, Created: header.time, Awaited: map[string]int32{}, Tree: tree{Nodes: []node{root}}}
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
	t := p.thread
	switch e.Type {
	case "message":
		p.message(e)
	case "model_change":
		p.at.Model, p.at.Chosen = e.ModelID, true
	case "thinking_level_change":
		p.at.Effort = e.ThinkingLevel
	case "compaction":
		p.compact(e)
	case "branch_summary":
		p.arrive(transcript.PartSummary, transcript.None, len(e.Summary))
	case "usage":
		p.call(e, &e.Usage, transcript.Setting{Model: e.Model}, transcript.PurposeOther)
	case "custom_message":
		p.inject(e, e.CustomType, e.Content)
	case "context_edit":
		if e.TargetID == e.ParentID {
			p.noteRetry()
		}
	case "session_info":
		t.Title = p.excerpt(e.Name, format.SummaryLength)
		t.Named = t.Title != 0
	}
}

// summariseBranch adds the call that summed up the branch being left, under that branch's model.
func (p *parser) summariseBranch(e *entry) {
	left, _ := p.Tree.find(e.FromID)
	call := p.call(e, &e.Usage, transcript.Setting{Model: left.Model}, transcript.PurposeOther)
	p.show(e, transcript.MessageInjected, "branch summary", e.Summary, call, transcript.None)
}

func (p *parser) compact(e *entry) {
	t := p.thread
	call := p.call(e, &e.Usage, transcript.Setting{Model: p.at.Model}, transcript.PurposeCompaction)
	p.extend(e.time, false)
	compaction := transcript.Compaction{
		Key: e.key, Time: e.time, At: t.Here(), Keep: t.Here(), Turn: p.turn(), Place: transcript.PlaceLocal,
	}
	if e.TokensBefore > 0 && e.TokensBefore <= format.MaxTokens {
		compaction.Before = e.TokensBefore
	}
	if kept, ok := p.Tree.firstKept(e); ok {
		compaction.Keep = kept.Start
	}
	t.Compactions = append(t.Compactions, compaction)
	p.arrive(transcript.PartSummary, transcript.None, len(e.Summary))
	p.show(e, transcript.MessageCompaction, "", e.Summary, call, transcript.None)
}

// call adds the call that an entry was billed for, and returns its index or [transcript.None].
func (p *parser) call(e *entry, billed *usage, setting transcript.Setting, purpose transcript.Purpose) int32 {
	tokens := billed.tokens()
	if tokens.Total() == 0 && !e.Message.isFinishedReply() {
		return transcript.None
	}
	t := p.thread
	t.Calls = append(t.Calls, transcript.Call{
		Key:     e.key,
		ID:      t.IDs.Add([]byte(e.loggedID())),
		Time:    e.time,
		Usage:   tokens,
		Stated:  format.Dollars(float64(billed.Cost)),
		Setting: t.AddSetting(setting),
		Turn:    p.turn(),
		Purpose: purpose,
	})
	return int32(len(t.Calls) - 1)
}

func (p *parser) arrive(part transcript.Part, ref int32, size int) {
	t := p.thread
	t.Arrivals = append(t.Arrivals, transcript.Arrival{Calls: t.Here().Calls, Bytes: format.Size(size), Ref: ref, Part: part})
}

func (p *parser) excerpt(text string, limit int) transcript.Text {
	text = strings.TrimSpace(text)
	return format.AddExcerpt(p.thread, []byte(text[:min(len(text), 2*limit)]), limit)
}

// show adds a step for display, if those are wanted.
func (p *parser) show(e *entry, kind transcript.MessageKind, name, text string, call, tool int32) {
	if p.src.Detail {
		step := transcript.Message{Time: e.time, Kind: kind, Name: name, Text: text, Turn: p.turn(), Call: call, Tool: tool}
		p.thread.Messages = append(p.thread.Messages, p.src.Kept(step))
	}
}

// turn returns the index of the latest turn, to which all work belongs, on whatever branch.
func (p *parser) turn() int32 { return int32(len(p.thread.Turns) - 1) }

func (p *parser) extend(at transcript.Time, toolRunning bool) {
	if turn := p.turn(); turn != transcript.None {
		p.thread.Turns[turn].Extend(at, toolRunning)
	}
}
