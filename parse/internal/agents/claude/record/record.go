// Package record decodes one line of a Claude Code transcript, or one event of a saved log.
//
// What a line decodes to never depends on the lines before it. Decoding is the hot path of a first run,
// so a [Record] points into the line's bytes and measures long texts without copying them. The client
// changes the order of keys between versions, and a record's type may come last.
package record

import (
	"bytes"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Kind is a record's "type", for the types that matter to a bill.
type Kind uint8

// The kinds of record.
const (
	// KindUnseen stands until the record's type has been read, which may be last.
	KindUnseen Kind = iota
	KindIgnored
	KindUser
	KindAssistant
	KindAttachment
	KindProgress
	KindSystem
	KindRequest
	KindShape
	KindResult
	KindCostState
	KindTitle
	KindSummary
	KindPullRequest
	KindForkRef
	KindLimits
)

func kindOf(name []byte) Kind {
	switch string(name) {
	case "user":
		return KindUser
	case "assistant":
		return KindAssistant
	case "attachment":
		return KindAttachment
	case "progress":
		return KindProgress
	case "system":
		return KindSystem
	case "api-request":
		return KindRequest
	case "api-request-shape":
		return KindShape
	case "result":
		return KindResult
	case "cost-state":
		return KindCostState
	case "ai-title", "custom-title":
		return KindTitle
	case "summary":
		return KindSummary
	case "pr-link":
		return KindPullRequest
	case "fork-context-ref":
		return KindForkRef
	case "rate_limit_event":
		return KindLimits
	}
	return KindIgnored
}

// A Record is one line of a transcript or one event of a saved log. It points into the line's bytes.
type Record struct {
	Kind Kind
	Time transcript.Time
	UUID []byte
	// Key and Link are hashes of UUID. Parent is the Link of the record that this one follows.
	Key          transcript.Key
	Link, Parent Link

	Session, Agent []byte
	// SpawnedBy is the tool use that started the subagent whose record is repeated here.
	SpawnedBy       []byte
	CWD             jsonl.String
	Entrypoint      []byte
	Branch, Version []byte
	// Event marks a saved log's record, and Mirrored one that was wrapped in a progress record.
	Event, Mirrored bool
	// Sidechain marks a subagent's record, and Root one that follows no other.
	Sidechain, Root bool

	// Meta marks text that the client wrote, Summary the summary of a compaction, and Replay a prompt
	// that a saved log repeats.
	Meta, Summary, APIError, Replay bool
	Denied, WideWindow              bool
	Origin, SourceTool              []byte
	Effort, Skill                   []byte
	requestID, Subtype              []byte
	// Request is the link of the logged request that an assistant record answers.
	Request Link
	// RequestLink is the hash of requestID.
	RequestLink Link
	// Owner and BranchedFrom name the session from which the record was copied.
	Owner, BranchedFrom []byte
	Stated              transcript.Money

	Message Message
	Outcome ToolOutcome
	// Rare is nil on the usual lines of a conversation.
	Rare *RareFields
	// lastFields is kept from the line that was decoded into this record before.
	lastFields *sessionFields
}

// A Link is a short hash of a record's uuid, or 0.
type Link uint32

// LinkOf returns the link of a uuid.
func LinkOf(uuid []byte) Link {
	if len(uuid) == 0 {
		return 0
	}
	return LinkOfKey(transcript.KeyOf(uuid))
}

// LinkOfKey returns the link of the uuid whose key this is.
func LinkOfKey(key transcript.Key) Link { return max(1, Link(key.Lo)) }

// RareFields are kept apart so that the usual record stays small.
type RareFields struct {
	Attachment Attachment
	Shape      *Shape
	Totals     Totals
	Compaction CompactMetadata
	Task       TaskEvent
	Failure    Failure
	Limits     []transcript.Limit
	// Text is a title, or a system record's content.
	Text  jsonl.String
	Named bool
	Leaf  Link
	Model string
	Pull  transcript.PullRequest
	// ForkOf is the conversation whose context a forked subagent inherited.
	ForkOf string
}

// More returns r.Rare, which it makes if need be.
func (r *Record) More() *RareFields {
	if r.Rare == nil {
		r.Rare = new(RareFields)
	}
	return r.Rare
}

// Decode empties r and fills it from the line at the cursor. With detail, it keeps whole texts for display.
func (r *Record) Decode(c *jsonl.Cursor, detail bool) error {
	*r = Record{Message: Message{Blocks: r.Message.Blocks[:0], last: r.Message.last}, lastFields: r.lastFields}
	var wrapped progress
	var eventSession []byte
	for key := range c.Fields() {
		if r.Kind == KindIgnored {
			continue
		}
		switch string(key) {
		case "type":
			r.Kind = kindOf(token(c))
		case "message":
			r.Message.decode(c, detail)
		case "toolUseResult", "tool_use_result":
			r.Outcome.decode(c)
		case "data":
			wrapped.decode(c, &r.Message, detail)
		case "session_id":
			eventSession = text(c)
		case "userType":
			r.decodeSessionFields(c)
		case "promptId", "slug":
			// Not needed. Naming these common keys saves trying each of the switches below.
		default:
			if !r.decodeEnvelope(c, key) && !r.decodeMarks(c, key) {
				r.decodeRare(c, key)
			}
		}
	}
	if r.Session == nil && eventSession != nil {
		r.Session, r.Event = eventSession, true
	}
	if r.Kind == KindProgress {
		wrapped.unwrap(r)
	}
	return r.finish(detail)
}

// decodeEnvelope reads the fields that say when and in which conversation a record was written.
func (r *Record) decodeEnvelope(c *jsonl.Cursor, key []byte) bool {
	switch string(key) {
	case "uuid":
		r.UUID = text(c)
	case "parentUuid":
		r.Root = c.Peek() == jsonl.KindNull
		r.Parent = LinkOf(token(c))
	case "timestamp":
		r.Time = format.RecordTime(c)
	case "written_at", "_audit_timestamp":
		// Cowork's audit log has every prompt, as a log does that was asked to repeat them.
		r.Replay = r.Replay || key[0] == '_'
		if r.Time == 0 {
			r.Time = format.RecordTime(c)
		}
	case "sessionId":
		r.Session = text(c)
	case "agentId", "agent_id":
		r.Agent = text(c)
	case "parentToolUseID", "parent_tool_use_id":
		r.SpawnedBy = text(c)
	case "isSidechain":
		r.Sidechain = c.Bool()
	case "cwd":
		r.CWD = c.String()
	case "entrypoint":
		r.Entrypoint = token(c)
	case "gitBranch":
		r.Branch = text(c)
	case "version", "claude_code_version":
		r.Version = text(c)
	default:
		return false
	}
	return true
}

// decodeMarks reads the fields that describe a message but stand outside it.
func (r *Record) decodeMarks(c *jsonl.Cursor, key []byte) bool {
	switch string(key) {
	case "requestId", "request_id":
		r.requestID = text(c)
	case "requestRef", "id":
		r.Request = LinkOf(token(c))
	case "subtype":
		r.Subtype = token(c)
	case "isMeta", "isSynthetic":
		r.Meta = c.Bool() || r.Meta
	case "isCompactSummary":
		r.Summary = c.Bool()
	case "isApiErrorMessage":
		r.APIError = c.Bool()
	case "isReplay":
		r.Replay = c.Bool() || r.Replay
	case "toolDenialKind":
		r.Denied = len(text(c)) > 0
	case "origin":
		r.Origin = field(c, "kind").Bytes()
	case "sourceToolUseID":
		r.SourceTool = token(c)
	case "effort":
		r.Effort = text(c)
	case "attributionSkill":
		r.Skill = text(c)
	case "requestedModel":
		r.WideWindow = bytes.HasSuffix(text(c), []byte(WideSuffix))
	case "requestSessionId":
		r.Owner = text(c)
	case "forkedFrom":
		r.BranchedFrom = field(c, "sessionId").Bytes()
	case "costUSD":
		r.Stated = dollars(c)
	default:
		return false
	}
	return true
}

// finish does the work that needs the whole record, since its keys come in any order.
func (r *Record) finish(detail bool) error {
	if r.Kind <= KindIgnored {
		return nil
	}
	if len(r.UUID) > 0 {
		r.Key = transcript.KeyOf(r.UUID)
		r.Link = LinkOfKey(r.Key)
	}
	switch r.Kind {
	case KindAssistant:
		return r.Message.finishReply(r)
	case KindAttachment:
		return r.More().Attachment.finish(detail)
	case KindResult, KindCostState:
		return r.More().Totals.check()
	default:
		return nil
	}
}
