package claude

import (
	"bytes"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

type recordKind uint8

const (
	// kindUnseen stands until the record's type has been read, which may be last.
	kindUnseen recordKind = iota
	kindIgnored
	kindUser
	kindAssistant
	kindAttachment
	kindProgress
	kindSystem
	kindRequest
	kindShape
	kindResult
	kindCostState
	kindTitle
	kindSummary
	kindPullRequest
	kindForkRef
)

func kindOf(name []byte) recordKind {
	switch string(name) {
	case "user":
		return kindUser
	case "assistant":
		return kindAssistant
	case "attachment":
		return kindAttachment
	case "progress":
		return kindProgress
	case "system":
		return kindSystem
	case "api-request":
		return kindRequest
	case "api-request-shape":
		return kindShape
	case "result":
		return kindResult
	case "cost-state":
		return kindCostState
	case "ai-title", "custom-title":
		return kindTitle
	case "summary":
		return kindSummary
	case "pr-link":
		return kindPullRequest
	case "fork-context-ref":
		return kindForkRef
	}
	return kindIgnored
}

// A record is one line of a transcript or one event of a saved log. It points into the line's bytes.
type record struct {
	kind recordKind
	time transcript.Time
	uuid []byte
	// key and link are hashes of uuid; parent is the link of the record that this one follows.
	key          transcript.Key
	link, parent link

	session, agent []byte
	// spawnedBy is the tool use that started the subagent whose record is repeated here.
	spawnedBy       []byte
	cwd             jsonl.String
	entrypoint      []byte
	branch, version []byte
	// event marks a saved log's record, and mirrored one that was wrapped in a progress record.
	event, mirrored bool
	sidechain, root bool

	meta, summary, apiError, replay bool
	denied, wideWindow              bool
	origin, sourceTool              []byte
	effort, skill                   []byte
	requestID, subtype              []byte
	// request is the link of the logged request that an assistant record answers.
	request link
	// requestLink is the hash of requestID.
	requestLink link
	// owner and branchedFrom name the session from which the record was copied.
	owner, branchedFrom []byte
	stated              transcript.Money

	message message
	outcome toolOutcome
	// rare is nil on the usual lines of a conversation.
	rare *rareFields
	// stamp is kept from the line that was decoded into this record before.
	stamp *stamp
}

// A link is a short hash of a record's uuid, or 0.
type link uint32

func linkOf(uuid []byte) link {
	if len(uuid) == 0 {
		return 0
	}
	return linkOfKey(transcript.KeyOf(uuid))
}

func linkOfKey(key transcript.Key) link { return max(1, link(key.Lo)) }

// rareFields are kept apart so that the usual record stays small.
type rareFields struct {
	attachment attachment
	shape      *shape
	totals     totals
	compaction compactMetadata
	task       taskEvent
	failure    failure
	// text is a title, or a system record's content.
	text  jsonl.String
	named bool
	leaf  link
	model string
	pull  transcript.PullRequest
	// forkOf is the conversation whose context a forked subagent inherited.
	forkOf string
}

func (r *record) more() *rareFields {
	if r.rare == nil {
		r.rare = new(rareFields)
	}
	return r.rare
}

// Decode implements [format.Parser].
func (p *parser) Decode(c *jsonl.Cursor, r *record) error {
	*r = record{message: message{blocks: r.message.blocks[:0], last: r.message.last}, stamp: r.stamp}
	var wrapped progress
	var eventSession []byte
	for key := range c.Fields() {
		if r.kind == kindIgnored {
			continue
		}
		switch string(key) {
		case "type":
			r.kind = kindOf(token(c))
		case "message":
			r.message.decode(c, p.detail)
		case "toolUseResult", "tool_use_result":
			r.outcome.decode(c)
		case "data":
			wrapped.decode(c, &r.message, p.detail)
		case "session_id":
			eventSession = text(c)
		case "userType":
			r.decodeStamp(c)
		case "promptId", "slug":
			// On most lines, and of no use.
		default:
			if !r.decodeEnvelope(c, key) && !r.decodeMarks(c, key) {
				r.decodeRare(c, key)
			}
		}
	}
	if r.session == nil && eventSession != nil {
		r.session, r.event = eventSession, true
	}
	if r.kind == kindProgress {
		wrapped.unwrap(r)
	}
	return r.finish(p.detail)
}

// decodeEnvelope reads the fields that place a record.
func (r *record) decodeEnvelope(c *jsonl.Cursor, key []byte) bool {
	switch string(key) {
	case "uuid":
		r.uuid = text(c)
	case "parentUuid":
		r.root = c.Peek() == jsonl.KindNull
		r.parent = linkOf(token(c))
	case "timestamp":
		r.time = format.RecordTime(c)
	case "written_at", "_audit_timestamp":
		// Cowork's audit log has every prompt, as a log does that was asked to repeat them.
		r.replay = r.replay || key[0] == '_'
		if r.time == 0 {
			r.time = format.RecordTime(c)
		}
	case "sessionId":
		r.session = text(c)
	case "agentId", "agent_id":
		r.agent = text(c)
	case "parentToolUseID", "parent_tool_use_id":
		r.spawnedBy = text(c)
	case "isSidechain":
		r.sidechain = c.Bool()
	case "cwd":
		r.cwd = c.String()
	case "entrypoint":
		r.entrypoint = token(c)
	case "gitBranch":
		r.branch = text(c)
	case "version", "claude_code_version":
		r.version = text(c)
	default:
		return false
	}
	return true
}

// decodeMarks reads what stands beside a message to say how to take it.
func (r *record) decodeMarks(c *jsonl.Cursor, key []byte) bool {
	switch string(key) {
	case "requestId", "request_id":
		r.requestID = text(c)
	case "requestRef", "id":
		r.request = linkOf(token(c))
	case "subtype":
		r.subtype = token(c)
	case "isMeta", "isSynthetic":
		r.meta = c.Bool() || r.meta
	case "isCompactSummary":
		r.summary = c.Bool()
	case "isApiErrorMessage":
		r.apiError = c.Bool()
	case "isReplay":
		r.replay = c.Bool() || r.replay
	case "toolDenialKind":
		r.denied = len(text(c)) > 0
	case "origin":
		r.origin = field(c, "kind").Bytes()
	case "sourceToolUseID":
		r.sourceTool = token(c)
	case "effort":
		r.effort = text(c)
	case "attributionSkill":
		r.skill = text(c)
	case "requestedModel":
		r.wideWindow = bytes.HasSuffix(text(c), []byte(wideSuffix))
	case "requestSessionId":
		r.owner = text(c)
	case "forkedFrom":
		r.branchedFrom = field(c, "sessionId").Bytes()
	case "costUSD":
		r.stated = dollars(c)
	default:
		return false
	}
	return true
}

// finish does the work that needs the whole record, since its keys come in any order.
func (r *record) finish(detail bool) error {
	if r.kind <= kindIgnored {
		return nil
	}
	if len(r.uuid) > 0 {
		r.key = transcript.KeyOf(r.uuid)
		r.link = linkOfKey(r.key)
	}
	switch r.kind {
	case kindAssistant:
		return r.message.finishReply(r)
	case kindAttachment:
		return r.more().attachment.finish(detail)
	case kindResult, kindCostState:
		return r.more().totals.check()
	default:
		return nil
	}
}
