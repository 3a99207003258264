package cline

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/companion"
	dialect "github.com/convo/convo/parse/internal/dialects/cline"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A document is one conversation.
type document struct {
	SessionID string           `json:"sessionId"`
	Agent     string           `json:"agent"`
	UpdatedAt format.Timestamp `json:"updated_at"`
	Origin    struct {
		Version string `json:"version"`
		Session string `json:"parentThreadId"`
	} `json:"origin"`
	SystemPrompt string `json:"system_prompt"`
	// Messages are decoded one by one, so that a bad one loses nothing else.
	Messages []json.RawMessage `json:"messages"`
}

type message struct {
	ID        string          `json:"id"`
	Role      string          `json:"role"`
	Timestamp float64         `json:"ts"`
	Content   dialect.Content `json:"content"`
	Model     struct {
		ID string `json:"id"`
	} `json:"modelInfo"`
	Metrics  *metrics `json:"metrics"`
	Metadata struct {
		DisplayRole string `json:"displayRole"`
		DisplayOnly bool   `json:"displayOnly"`
	} `json:"metadata"`
}

func (m *message) time() transcript.Time { return format.TimeOfMillis(m.Timestamp) }

type metrics struct {
	// Input includes the cached tokens.
	Input       format.Count `json:"inputTokens"`
	Output      format.Count `json:"outputTokens"`
	CacheReads  format.Count `json:"cacheReadTokens"`
	CacheWrites format.Count `json:"cacheWriteTokens"`
	Cost        float64      `json:"cost"`
}

func (m *metrics) logged() *transcript.Usage {
	return &transcript.Usage{Input: int64(m.Input), Output: int64(m.Output), CacheRead: int64(m.CacheReads), CacheWrite5m: int64(m.CacheWrites)}
}

func (m *metrics) usage() transcript.Usage {
	u := m.logged()
	u.Input = max(0, u.Input-u.CacheRead-u.CacheWrite5m)
	return *u
}

// A manifest describes a session. Its sums repeat the calls, and are not read.
type manifest struct {
	CWD         string           `json:"cwd"`
	Interactive *bool            `json:"interactive"`
	StartedAt   format.Timestamp `json:"started_at"`
	Model       string           `json:"model"`
	Metadata    struct {
		Title string `json:"title"`
		Git   struct {
			Branch string `json:"branch"`
		} `json:"git"`
		Fork struct {
			From string `json:"forkedFromSessionId"`
		} `json:"fork"`
		LegacyTask   json.RawMessage `json:"legacyTask"`
		MigratedTask json.RawMessage `json:"migratedFromLegacyTask"`
	} `json:"metadata"`
}

// resumesTask reports whether the session began as a copy of a task folder.
func (m *manifest) resumesTask() bool {
	isSet := func(value json.RawMessage) bool {
		return len(value) > 0 && string(value) != "false" && string(value) != "null"
	}
	return isSet(m.Metadata.LegacyTask) || isSet(m.Metadata.MigratedTask)
}

// A compaction is the shortened context that stands for the first messages of a conversation.
type compaction struct {
	UpdatedAt format.Timestamp `json:"updated_at"`
	// Replaced is how many messages it stands for.
	Replaced int       `json:"source_message_count"`
	Messages []message `json:"messages"`
}

type parser struct {
	src  format.Source
	into *transcript.Transcript
}

func begin(src format.Source, t *transcript.Transcript, _ []byte) (format.Parser[document], error) {
	return parser{src, t}, nil
}

func (parser) Decode(c *jsonl.Cursor, d *document) error { return format.Decode(c, d) }

func (parser) Save() ([]byte, error) { return nil, nil }

func (p parser) Fold(d *document, line int) {
	c := conversation{document: d, src: p.src, messages: p.decodeMessages(d, line)}
	if len(c.messages) == 0 {
		return
	}
	if files := companionsOf(p.src.Path); files != nil {
		d.SessionID = cmp.Or(d.SessionID, strings.TrimSuffix(path.Base(files[0]), ".json"))
		c.hasManifest = companion.Decode(files[0], "the manifest", &c.manifest, p.into) ||
			files[1] != files[0] && companion.Decode(files[1], "the manifest", &c.manifest, p.into)
		companion.Decode(files[2], "the compaction", &c.compaction, p.into)
	}
	p.into.Threads = append(p.into.Threads, c.threads()...)
}

func (p parser) decodeMessages(d *document, line int) []message {
	messages := make([]message, 0, len(d.Messages))
	for i, text := range d.Messages {
		var m message
		err := format.Unmarshal(text, &m)
		if err == nil && m.Metrics != nil {
			err = format.CheckUsage(m.Metrics.logged())
		}
		if err != nil {
			p.into.Warn("bad_line", fmt.Sprintf("message %d is left out: %v", i+1, err), line)
			continue
		}
		if m.Timestamp != 0 && m.time() == 0 {
			p.into.Warn("bad_time", "a message's time is not from 2000 to 2199; it counts, without that time", line)
		}
		messages = append(messages, m)
	}
	return messages
}
