package sample

import (
	"fmt"
	"time"
)

const codexWindow = 258_400

// codex records a conversation as the Codex CLI does.
type codex struct {
	conversation
	threadID, turnID string
	ordinal          int
	total            Tokens
	// fixed is the tokens of the system prompt and tool definitions.
	fixed int64
	// short and weekly came with the last reply.
	short, weekly reading
}

func (h *home) recordCodex(s *session) {
	c := &codex{threadID: h.uuidAt(s.start)}
	c.conversation = conversation{home: h, session: s, now: s.start, meter: meter{model: s.model, lifetime: 30 * time.Minute}}
	c.out = h.open(".codex/sessions/" + s.start.Format("2006/01/02/rollout-2006-01-02T15-04-05-") + c.threadID + ".jsonl")
	defer c.out.close()

	const unloggedTools = 14_000
	system := c.prose(18_000)
	c.write("session_meta", `"id":%q,"timestamp":%q,"cwd":%q,"originator":"codex_cli_rs","cli_version":"0.177.3","source":"cli",`+
		`"model_provider":"openai","base_instructions":{"text":%s},"history_mode":"paginated",`+
		`"git":{"branch":%q,"repository_url":"https://example.com/acme/%s.git"}`,
		c.threadID, c.stamp(), s.project.dir(), quote(system), s.branch, s.project.name)
	c.arrive(len(system) + unloggedTools)
	c.fixed = c.size
	c.playSession(c)
	h.titles = append(h.titles, fmt.Sprintf(`{"id":%q,"thread_name":%s,"updated_at":%q}`, c.threadID, quote(s.title), c.stamp()))
}

// finish writes the titles of the Codex sessions, and returns the bill.
func (h *home) finish() (Bill, error) {
	if len(h.titles) > 0 {
		index := h.open(".codex/session_index.jsonl")
		for _, title := range h.titles {
			index.line("%s", title)
		}
		index.close()
	}
	return h.bill, h.err
}

func (c *codex) write(kind, payload string, args ...any) {
	c.out.line(`{"timestamp":%q,"ordinal":%d,"type":%q,"payload":{%s}}`, c.stamp(), c.ordinal, kind, fmt.Sprintf(payload, args...))
	c.ordinal++
}

// item writes the event that restates a message or a tool's work.
func (c *codex) item(fields string, args ...any) {
	c.write("event_msg", `"type":"item_completed","thread_id":%q,"turn_id":%q,"item":{%s}`, c.threadID, c.turnID, fmt.Sprintf(fields, args...))
}

func (c *codex) userMessage(text string) {
	c.write("response_item", `"type":"message","role":"user","content":[{"type":"input_text","text":%s}]`, quote(text))
	c.arrive(len(text))
}

func (c *codex) instruct() {
	p := c.session.project
	c.userMessage("# AGENTS.md instructions for " + p.dir() + "\n\n" + c.prose(p.instructions))
	c.userMessage("<environment_context>\n  <cwd>" + p.dir() + "</cwd>\n  <shell>bash</shell>\n</environment_context>")
}

func (c *codex) prompt(text string) {
	first := c.turnID == ""
	c.now = c.now.Add(c.millis(20, 60))
	c.turnID = c.uuidAt(c.now)
	c.write("event_msg", `"type":"task_started","turn_id":%q,"model_context_window":%d`, c.turnID, codexWindow)
	if first {
		c.instruct()
	}
	c.write("turn_context", `"turn_id":%q,"cwd":%q,"approval_policy":"on-request","model":%q,"effort":"medium"`, c.turnID, c.session.project.dir(), c.model)
	c.userMessage(text)
	c.item(`"type":"UserMessage","id":%q,"content":[{"type":"text","text":%s}]`, c.uuidAt(c.now), quote(text))
}

func (c *codex) answer(text string) {
	used := c.reply(len(text), fmt.Sprintf(`"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}],"phase":"final_answer"`, quote(text)))
	c.item(`"type":"AgentMessage","id":%q,"content":[{"type":"Text","text":%s}]`, c.id("msg_"), quote(text))
	c.count(used)
	c.write("event_msg", `"type":"task_complete","turn_id":%q,"last_agent_message":%s`, c.turnID, quote(text))
}

// reply makes a call, and writes its one item and its usage.
func (c *codex) reply(bytes int, item string) Tokens {
	used := c.call(bytes, c.think())
	if used.Reasoning > 0 {
		c.write("response_item", `"type":"reasoning","summary":[],"content":null,"encrypted_content":%q`, c.opaque(int(used.Reasoning)*4))
	}
	c.write("response_item", "%s", item)
	c.recordUsage(used)
	return used
}

// recordUsage returns the id of the response.
func (c *codex) recordUsage(used Tokens) string {
	id := c.id("resp_")
	c.total.add(used)
	c.short, c.weekly = c.codexPlan.use(charge{at: c.now, cost: c.model.cost(used)})
	c.write("token_usage_record", `"thread_id":%q,"turn_id":%[2]q,"root_turn_id":%[2]q,"response_id":%q,"model":%q,"usage":%s,"thread_token_usage":%s`,
		c.threadID, c.turnID, id, c.model, codexUsage(used), codexUsage(c.total))
	return id
}

// count writes the event that repeats a call's usage beside the account's limits.
func (c *codex) count(used Tokens) {
	c.write("event_msg", `"type":"token_count","info":{"total_token_usage":%s,"last_token_usage":%s,"model_context_window":%d},`+
		`"rate_limits":{"limit_id":"codex","primary":%s,"secondary":%s,"plan_type":"plus"}`,
		codexUsage(c.total), codexUsage(used), codexWindow, c.short.inCodex(), c.weekly.inCodex())
}

func codexUsage(used Tokens) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"cache_write_input_tokens":%d,"output_tokens":%d,`+
		`"reasoning_output_tokens":%d,"total_tokens":%d}`,
		used.prompt(), used.CacheRead, used.CacheWrite5m, used.Output, used.Reasoning, used.prompt()+used.Output)
}

func (c *codex) step(s step) {
	id := c.id("call_")
	kind, field, name, input := "function_call", "arguments", "exec_command", fmt.Sprintf(`{"cmd":%s}`, quote(s.command()))
	switch s.action {
	case edit:
		kind, field, name = "custom_tool_call", "input", "apply_patch"
		input = "*** Begin Patch\n*** Update File: " + s.subject + "\n@@\n" + c.code(c.length(1200)) + "\n*** End Patch"
	case poll:
		name, input = "write_stdin", `{"session_id":4711,"chars":"","yield_time_ms":30000}`
	}
	used := c.reply(len(input), fmt.Sprintf(`"type":%q,"status":"completed","name":%q,%q:%s,"call_id":%q`, kind, name, field, quote(input), id))

	c.now = c.now.Add(s.took)
	result, status, exit := c.result(s), "completed", 0
	if s.failed {
		status, exit = "failed", 1
	}
	switch s.action {
	case edit:
		c.item(`"type":"FileChange","id":%q,"changes":{%q:{"type":"update","unified_diff":%s}},"status":%q`, id, s.subject, quote(input), status)
	case poll:
		result = "Process running with session ID 4711\nOutput:\n" + result
	default:
		c.item(`"type":"CommandExecution","id":%q,"command":["/bin/bash","-lc",%s],"status":%q,"aggregated_output":%s,"exit_code":%d`,
			id, quote(s.command()), status, quote(result), exit)
		result = fmt.Sprintf("Wall time: %.1f seconds\nProcess exited with code %d\nOutput:\n%s", s.took.Seconds(), exit, result)
	}
	c.write("response_item", `"type":"%s_output","call_id":%q,"output":%s`, kind, id, quote(result))
	c.arrive(len(result))
	c.count(used)
}

// command returns the step as a shell command, since Codex reads and searches through the shell.
func (s step) command() string {
	switch s.action {
	case read:
		return "sed -n '1,240p' " + s.subject
	case search:
		return "rg -n " + s.subject
	default:
		return s.subject
	}
}

// compact has the server compact the conversation.
func (c *codex) compact() {
	const summaryBytes = 9000
	id := c.recordUsage(c.call(summaryBytes, 0))
	c.write("compacted", `"message":"","replacement_history":[{"type":"compaction","encrypted_content":%q}],"compaction_response_id":%q`, c.opaque(summaryBytes), id)
	c.restart(c.fixed)
	c.arrive(summaryBytes)
	c.instruct()
}
