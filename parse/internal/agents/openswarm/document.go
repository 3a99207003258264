package openswarm

import (
	"slices"
	"strings"
	"time"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A document is one session. Fields come and go between releases, so any may be missing.
type document struct {
	ID           string            `json:"id"`
	Name         string            `json:"name"`
	Status       string            `json:"status"`
	Mode         string            `json:"mode"`
	Model        string            `json:"model"`
	CWD          string            `json:"cwd"`
	RepoURL      string            `json:"repo_url"`
	GitBranch    string            `json:"branch"`
	CreatedAt    stamp             `json:"created_at"`
	Parent       string            `json:"parent_session_id"`
	SDKSession   string            `json:"sdk_session_id"`
	WorkflowRun  string            `json:"workflow_run_id"`
	Window       int64             `json:"context_window"`
	Cost         transcript.Money  `json:"cost_usd"`
	Tokens       tokens            `json:"tokens"`
	Approvals    []approval        `json:"approval_decisions"`
	Messages     []message         `json:"messages"`
	Branches     map[string]branch `json:"branches"`
	ActiveBranch string            `json:"active_branch_id"`
}

type tokens struct {
	// Input includes the cache; Fresh does not.
	Input  int64 `json:"input"`
	Fresh  int64 `json:"input_fresh"`
	Output int64 `json:"output"`
}

type approval struct {
	Tool     string   `json:"tool"`
	Behavior string   `json:"behavior"`
	Millis   *float64 `json:"decision_ms"`
}

func (a approval) denied() bool { return a.Behavior == "deny" }

// A branch begins where a prompt of its parent was edited. That prompt is the fork point.
type branch struct {
	Parent    string `json:"parent_branch_id"`
	ForkPoint string `json:"fork_point_message_id"`
}

type message struct {
	ID      string          `json:"id"`
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`
	Time    stamp           `json:"timestamp"`
	Branch  string          `json:"branch_id"`
	Hidden  bool            `json:"hidden"`
}

// A stamp is a time as logged: local, with no zone.
type stamp string

// parse returns the zero time for a stamp that holds none.
func (s stamp) parse() time.Time {
	if at, err := time.ParseInLocation("2006-01-02T15:04:05", string(s), time.Local); err == nil {
		return at
	}
	return jsonl.ParseTime(string(s))
}

func (s stamp) time() transcript.Time { return format.PlausibleTime(s.parse().UnixMilli()) }

func (s stamp) isBad() bool { return s != "" && s.time() == 0 }

func (d *document) hasBadTime() bool {
	return d.CreatedAt.isBad() || slices.ContainsFunc(d.Messages, func(m message) bool { return m.Time.isBad() })
}

// textOf returns the text of content that is a string, a block with a text, or a list of such blocks.
func textOf(content []byte) string {
	c := jsonl.NewCursor(content)
	var texts []string
	block := func() {
		for key := range c.Fields() {
			if string(key) == "text" {
				texts = append(texts, c.String().String())
			}
		}
	}
	switch c.Peek() {
	case jsonl.KindObject:
		block()
	case jsonl.KindArray:
		for range c.Items() {
			block()
		}
	default:
		return c.String().String()
	}
	return strings.Join(texts, "\n")
}

// copied counts the leading messages that a duplicate or an invoked agent took from its source.
// They have new ids, and only their old times give them away.
func (d *document) copied() int {
	created, count := d.CreatedAt.parse(), 0
	for i := range d.Messages {
		at := d.Messages[i].Time.parse()
		if at.IsZero() {
			continue
		}
		if !at.Before(created) {
			break
		}
		count = i + 1
	}
	return count
}

// abandoned returns a test of whether the message at an index is off the active branch's line.
func (d *document) abandoned() func(index int) bool {
	if _, known := d.Branches[d.ActiveBranch]; !known {
		return func(int) bool { return false }
	}
	place := make(map[string]int, len(d.Messages))
	for i := range d.Messages {
		place[d.Messages[i].ID] = i
	}
	// reach holds, for each branch on the line, the index at which the line leaves it.
	reach := map[string]int{}
	for id, end := d.ActiveBranch, len(d.Messages); id != ""; id = d.Branches[id].Parent {
		if _, cycle := reach[id]; cycle {
			break
		}
		reach[id] = end
		if fork, found := place[d.Branches[id].ForkPoint]; found {
			end = min(end, fork)
		}
	}
	return func(index int) bool {
		on := d.Messages[index].Branch
		return on != "" && index >= reach[on]
	}
}

// modelID resolves the alias under which the model was chosen. Its suffix only says how it is paid for.
func (d *document) modelID() string {
	alias := strings.TrimSuffix(strings.TrimSuffix(d.Model, "-cc"), "-api")
	switch family, version, _ := strings.Cut(alias, "-"); {
	case family != "sonnet" && family != "opus" && family != "haiku":
		return alias
	case version != "":
		return "claude-" + alias
	case family == "haiku":
		return "claude-haiku-4-5"
	default:
		return "claude-" + family + "-4-6"
	}
}

func (d *document) state() transcript.State {
	switch d.Status {
	case "running", "waiting_approval":
		return transcript.StateRunning
	case "completed":
		return transcript.StateFinished
	case "error":
		return transcript.StateFailed
	case "stopped":
		return transcript.StateStopped
	default:
		return transcript.StateUnknown
	}
}

func (d *document) repository() string {
	url := strings.TrimSuffix(strings.TrimRight(d.RepoURL, "/"), ".git")
	return url[strings.LastIndexAny(url, `/:\`)+1:]
}
