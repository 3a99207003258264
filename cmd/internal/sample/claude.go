package sample

import (
	"fmt"
	"strings"
	"time"
)

// claude records a conversation as Claude Code does.
type claude struct {
	conversation
	sessionID string
	// agentID is empty in the main conversation.
	agentID string
	// last is the uuid of the latest record.
	last string
	// fixed is the tokens of the system prompt and tool definitions.
	fixed int64
	// compactions is the file that logs compaction calls. It is created at the first one.
	compactions *file
}

func (h *home) recordClaude(s *session) {
	s.id = h.uuid()
	c := &claude{sessionID: s.id}
	c.conversation = conversation{home: h, session: s, now: s.start, meter: meter{model: s.model, lifetime: time.Hour}}
	c.out = h.open(c.stem() + ".jsonl")
	defer c.close()
	c.playSession(c)
	c.out.line(`{"type":"ai-title","aiTitle":%s,"sessionId":%q}`, quote(s.title), c.sessionID)
	if s.pullRequest != 0 {
		c.out.line(`{"type":"pr-link","sessionId":%q,"prNumber":%d,"prRepository":"acme/%s","timestamp":%q}`,
			c.sessionID, s.pullRequest, s.project.name, c.stamp())
	}
}

func (c *claude) close() {
	c.out.close()
	if c.compactions != nil {
		c.compactions.close()
	}
}

// stem is the session's path without an extension, which is also the folder of its other files.
func (c *claude) stem() string {
	return ".claude/projects/" + strings.ReplaceAll(c.session.project.dir(), "/", "-") + "/" + c.sessionID
}

// write adds a record of the conversation: the given fields, and those that every record has.
func (c *claude) write(format string, args ...any) {
	parent, sidechain := "null", "false"
	if c.last != "" {
		parent = quote(c.last)
	}
	if c.agentID != "" {
		sidechain = `true,"agentId":` + quote(c.agentID)
	}
	c.last = c.uuid()
	c.out.line(`{"parentUuid":%s,"isSidechain":%s,%s,"uuid":%q,"timestamp":%q,"userType":"external","entrypoint":"cli",`+
		`"cwd":%q,"sessionId":%q,"version":"2.1.358","gitBranch":%q}`,
		parent, sidechain, fmt.Sprintf(format, args...), c.last, c.stamp(), c.session.project.dir(), c.sessionID, c.session.branch)
}

func (c *claude) prompt(text string) {
	first, origin := c.last == "", `,"origin":{"kind":"human"}`
	if c.agentID != "" {
		origin = ""
	}
	c.write(`"type":"user","message":{"role":"user","content":%s}%s`, quote(text), origin)
	if first {
		c.defineTools()
		c.instruct()
	}
	c.arrive(len(text))
}

// defineTools logs the system prompt and the tools, which head every prompt.
func (c *claude) defineTools() {
	var tools []string
	define := func(name string, bytes int) {
		tools = append(tools, fmt.Sprintf(`{"name":%q,"description":%s,"input_schema":{"type":"object"}}`, name, quote(c.prose(bytes))))
	}
	for _, name := range []string{"Agent", "Bash", "Edit", "Grep", "Read", "TaskOutput", "WebFetch"} {
		define(name, 2600)
	}
	for _, s := range c.session.project.servers {
		for i := range s.tools {
			define(fmt.Sprintf("mcp__%s__tool_%d", s.name, i), 1300)
		}
	}
	system, definitions := c.prose(11_000), strings.Join(tools, ",")
	c.out.line(`{"type":"api-request-shape","shapeHash":%q,"shape":{"system":[{"type":"text","text":%s}],"tools":[%s]},"sessionId":%q}`,
		c.letters(hexDigits, 64), quote(system), definitions, c.sessionID)
	c.arrive(len(system) + len(definitions))
	c.fixed = c.size
}

// instruct logs what the client injects at the start of a context, such as the instruction file.
func (c *claude) instruct() {
	dir := c.session.project.dir()
	rules, skills := c.prose(c.session.project.instructions), ""
	for _, skill := range []string{"release", "migrate", "triage"} {
		skills += "- " + skill + ": " + strings.Join(strings.Fields(c.prose(500)), " ") + "\n"
	}
	c.attach(fmt.Sprintf(`"type":"environment","snapshot":{"workingDirectory":%q}`, dir), "Working directory: "+dir+"\n"+c.prose(700))
	c.attach(fmt.Sprintf(`"type":"skill_listing","content":%s,"names":["release","migrate","triage"]`, quote(skills)), skills)
	c.attach(fmt.Sprintf(`"type":"instructions","files":[{"path":"%s/CLAUDE.md","type":"Project","content":%s}]`, dir, quote(rules)), rules)
}

func (c *claude) attach(fields, text string) {
	text = "<system-reminder>\n" + text + "\n</system-reminder>"
	c.write(`"attachment":{%s},"type":"attachment","rendered":[{"content":%s}],"renderedRole":"user"`, fields, quote(text))
	c.arrive(len(text))
}

func (c *claude) answer(text string) {
	c.reply("end_turn", len(text), fmt.Sprintf(`{"type":"text","text":%s}`, quote(text)))
}

// reply makes a call and writes a record for each block of its reply, all with the same usage.
func (c *claude) reply(stop string, bytes int, blocks ...string) {
	used := c.call(bytes, c.think())
	if used.Reasoning > 0 {
		thinking := fmt.Sprintf(`{"type":"thinking","thinking":"","signature":%q}`, c.opaque(int(used.Reasoning)*4))
		blocks = append([]string{thinking}, blocks...)
	}
	message, request := c.id("msg_01"), c.id("req_01")
	for _, block := range blocks {
		c.write(`"message":{"model":%q,"id":%q,"type":"message","role":"assistant","content":[%s],"stop_reason":%q,`+
			`"stop_sequence":null,"usage":%s},"requestId":%q,"type":"assistant","effort":"high"`,
			c.model, message, block, stop, claudeUsage(used), request)
	}
}

func claudeUsage(used Tokens) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d,`+
		`"output_tokens_details":{"thinking_tokens":%d},"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},`+
		`"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":%d,"ephemeral_5m_input_tokens":%d},`+
		`"inference_geo":"","iterations":[],"speed":"standard"}`,
		used.Input, used.CacheWrite5m+used.CacheWrite1h, used.CacheRead, used.Output, used.Reasoning, used.CacheWrite1h, used.CacheWrite5m)
}

func (c *claude) step(s step) {
	id := c.id("toolu_01")
	name, input := c.invocation(s)
	use := fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, name, input)
	if c.chance(45) {
		remark := "Next I will look at how " + c.identifier() + " is used."
		c.reply("tool_use", len(remark)+len(input), fmt.Sprintf(`{"type":"text","text":%q}`, remark), use)
	} else {
		c.reply("tool_use", len(input), use)
	}

	var result, clientCopy string
	if s.action == delegate {
		result = s.child.task.reply
		clientCopy = fmt.Sprintf(`{"status":"completed","agentId":%q,"agentType":%q}`, c.delegate(s, id), s.child.kind)
	} else {
		c.await(s, id)
		result = c.result(s)
		clientCopy = c.clientCopy(s, result)
	}
	c.write(`"type":"user","message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":%s,"is_error":%t}]},`+
		`"toolUseResult":%s`, id, quote(result), s.failed, clientCopy)
	c.arrive(len(result))
}

func (c *claude) invocation(s step) (name, input string) {
	path := c.session.project.dir() + "/" + s.subject
	switch s.action {
	case read:
		return "Read", fmt.Sprintf(`{"file_path":%q}`, path)
	case edit:
		return "Edit", fmt.Sprintf(`{"file_path":%q,"old_string":%s,"new_string":%s}`, path, quote(c.code(c.length(300))), quote(c.code(c.length(800))))
	case search:
		return "Grep", fmt.Sprintf(`{"pattern":%q,"output_mode":"content"}`, s.subject)
	case fetch:
		return "WebFetch", fmt.Sprintf(`{"url":%q,"prompt":"List what changed"}`, s.subject)
	case askServer:
		return "mcp__" + s.subject, fmt.Sprintf(`{"id":%d}`, c.between(100, 999))
	case poll:
		return "TaskOutput", fmt.Sprintf(`{"task_id":%q,"block":true,"timeout":30000}`, s.subject)
	case delegate:
		return "Agent", fmt.Sprintf(`{"description":%q,"prompt":%s,"subagent_type":%q}`, s.subject, quote(s.child.task.prompt), s.child.kind)
	default:
		return "Bash", fmt.Sprintf(`{"command":%s}`, quote(s.subject))
	}
}

// await lets a tool run. A slow command reports its progress, which the model never sees.
func (c *claude) await(s step, id string) {
	const interval = 3 * time.Second
	end := c.now.Add(s.took)
	for s.action == run && end.Sub(c.now) > interval {
		c.now = c.now.Add(interval)
		c.out.line(`{"type":"progress","data":{"type":"bash_progress","output":%s},"parentToolUseID":%q,"timestamp":%q,"sessionId":%q}`,
			quote(c.output(2000)), id, c.stamp(), c.sessionID)
	}
	c.now = end
}

// clientCopy is the client's own record of a result. It is not billed, and is a large share of a real file.
func (c *claude) clientCopy(s step, result string) string {
	switch s.action {
	case read:
		return fmt.Sprintf(`{"type":"text","file":{"filePath":%q,"content":%s}}`, s.subject, quote(result))
	case edit:
		return fmt.Sprintf(`{"filePath":%q,"originalFile":%s,"userModified":false}`, s.subject, quote(c.code(c.length(6000))))
	default:
		return fmt.Sprintf(`{"stdout":%s,"stderr":"","interrupted":false}`, quote(result))
	}
}

// delegate records a subagent from start to finish, and returns its id.
func (c *claude) delegate(s step, toolID string) string {
	c.bill.Subagents++
	child := &claude{sessionID: c.sessionID, agentID: "a" + c.letters(hexDigits, 16)}
	child.conversation = conversation{home: c.home, session: c.session, now: c.now, meter: meter{model: s.child.model, lifetime: 5 * time.Minute}}
	stem := c.stem() + "/subagents/agent-" + child.agentID

	meta := c.open(stem + ".meta.json")
	meta.line(`{"agentType":%q,"description":%q,"toolUseId":%q,"spawnDepth":1,"requestShape":"foreground","finished":true}`, s.child.kind, s.subject, toolID)
	meta.close()

	child.out = c.open(stem + ".jsonl")
	defer child.close()
	child.play(child, s.child.task)
	c.now = child.now
	return child.agentID
}

func (c *claude) compact() {
	if c.compactions == nil {
		c.compactions = c.open(c.stem() + "/subagents/model-calls/calls.jsonl.record")
	}
	caller := *c
	caller.out, caller.agentID, caller.last = c.compactions, "model-calls", ""
	before, instruction, summary := c.size, "Summarise the conversation.\n"+c.prose(6000), c.prose(9000)

	caller.write(`"attachment":{"type":"model_call","source":"compact","sent":{"model":%q,"from":{"runs":[{"last":%q}]}}},"type":"attachment"`, c.model, c.last)
	caller.write(`"type":"user","message":{"role":"user","content":%s}`, quote(instruction))
	c.arrive(len(instruction))
	used := c.call(len(summary), 0)
	caller.now = c.now
	caller.write(`"attachment":{"type":"model_call","source":"compact","came":{"requestId":%q,"isAnswered":true,"stop_reason":"end_turn","usage":%s}},`+
		`"type":"attachment"`, c.id("req_01"), claudeUsage(used))

	previous := c.last
	c.last = ""
	c.write(`"logicalParentUuid":%q,"type":"system","subtype":"compact_boundary","content":"Conversation compacted",`+
		`"compactMetadata":{"trigger":"auto","preTokens":%d}`, previous, before)
	summary = "This session is being continued from a previous conversation.\n" + summary
	c.write(`"type":"user","message":{"role":"user","content":%s},"isCompactSummary":true`, quote(summary))
	c.restart(c.fixed)
	c.arrive(len(summary))
	c.instruct()
}
