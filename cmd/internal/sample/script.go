package sample

import (
	"iter"
	"time"
)

// A project is a repository, and how the agents are set up for it.
type project struct {
	name string
	// files are what an agent reads and edits there, and commands what it runs.
	files, commands []string
	// instructions is the size of CLAUDE.md or AGENTS.md.
	instructions int
	servers      []server
}

func (p *project) dir() string { return "/home/dev/" + p.name }

// A server is an MCP server, whose tool definitions head every prompt.
type server struct {
	name  string
	tools int
}

// A session is the script of one conversation. Its model decides which client records it.
type session struct {
	project       *project
	branch, title string
	model         model
	start         time.Time
	pullRequest   int
	// id is set once a Claude Code session has been recorded.
	id    string
	turns iter.Seq[turn]
}

// A turn is a prompt, typed after a pause, and the work that answers it.
type turn struct {
	pause         time.Duration
	prompt, reply string
	steps         []step
}

// A step is one call that invokes one tool.
type step struct {
	action action
	// subject is the path, command, pattern, URL, MCP tool or subagent's task.
	subject string
	// bytes is the size of the result.
	bytes  int
	took   time.Duration
	failed bool
	// unchanged is true for a read that gives the same text every time.
	unchanged bool
	// announcement is the line in which git names the commit that a command made.
	announcement string
	child        *subagent
}

type action int

const (
	read action = iota
	edit
	run
	search
	fetch
	askServer
	poll
	delegate
)

// A subagent is the script of a delegated task.
type subagent struct {
	kind  string
	model model
	task  turn
}

// A recorder writes a conversation in one client's format.
type recorder interface {
	prompt(text string)
	step(s step)
	answer(text string)
}

// A compactor is a recorder for conversations that can outgrow the context window.
type compactor interface{ compact() }

// A conversation is the state that all recorders share: the clock, the prompt and the bill.
type conversation struct {
	*home
	meter
	session *session
	out     *file
	now     time.Time
}

// record writes a whole session.
func (h *home) record(s *session) {
	h.bill.Sessions++
	if s.model.isOpenAI() {
		h.recordCodex(s)
	} else {
		h.recordClaude(s)
	}
}

// playSession plays every turn of the session.
func (c *conversation) playSession(r recorder) {
	for t := range c.session.turns {
		if c.err != nil {
			return
		}
		c.bill.Turns++
		c.play(r, t)
	}
}

func (c *conversation) play(r recorder, t turn) {
	const compactAbove = 240_000
	c.now = c.now.Add(t.pause)
	r.prompt(t.prompt)
	for _, s := range t.steps {
		c.bill.ToolCalls++
		if s.failed {
			c.bill.ToolErrors++
		}
		r.step(s)
		if r, ok := r.(compactor); ok && c.size > compactAbove {
			c.bill.Compactions++
			r.compact()
		}
	}
	r.answer(t.reply)
}

// call makes one request, waits for its reply and bills it.
func (c *conversation) call(replyBytes int, reasoning int64) Tokens {
	const perToken = 16 * time.Millisecond
	used := c.request(c.now, replyBytes, reasoning)
	c.now = c.now.Add(c.millis(900, 2500) + time.Duration(used.Output)*perToken)
	c.bill.addCall(c.model, used, c.now)
	if c.claudeCalls != nil && !c.model.isOpenAI() {
		c.claudeCalls = append(c.claudeCalls, charge{c.now, c.model.cost(used), c.session})
	}
	return used
}

// think returns the reasoning tokens of a call. Most calls have none.
func (c *conversation) think() int64 {
	if !c.chance(40) {
		return 0
	}
	return int64(c.between(60, 900))
}

const stampLayout = "2006-01-02T15:04:05.000Z"

func (c *conversation) stamp() string { return c.now.Format(stampLayout) }

// result returns the text that a step's tool gives back.
func (c *conversation) result(s step) string {
	switch {
	case s.failed:
		return "FAIL\n" + c.output(s.bytes)
	case s.unchanged:
		return excerpt(c.codeBlock, 0, s.bytes)
	case s.action == read || s.action == search:
		return c.code(s.bytes)
	case s.action == fetch || s.action == askServer:
		return c.prose(s.bytes)
	case s.action == edit:
		return "Updated " + s.subject + "."
	case s.action == poll:
		return "Still running.\n" + c.output(s.bytes)
	default:
		return s.announcement + c.output(s.bytes)
	}
}

// work improvises everyday steps in a project: mostly reading and running, with some edits.
func (d *dice) work(p *project, steps int) []step {
	script := make([]step, steps)
	for i := range script {
		switch roll := d.between(0, 99); {
		case roll < 27:
			script[i] = step{action: read, subject: pick(d, p.files), bytes: d.length(3000), took: d.millis(5, 60)}
		case roll < 51:
			script[i] = step{action: edit, subject: pick(d, p.files), took: d.millis(20, 200)}
		case roll < 88:
			script[i] = step{action: run, subject: pick(d, p.commands), bytes: d.length(1200), took: d.millis(200, 14_000), failed: d.chance(9)}
		default:
			script[i] = step{action: search, subject: d.identifier(), bytes: d.length(600), took: d.millis(30, 400)}
		}
	}
	return script
}
