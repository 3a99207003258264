// Package export is the exchange format: transcripts' facts as versioned NDJSON. docs/teams.md
// describes it.
//
// Whatever a release wrote must open in every later one. So a field here is never renamed or given
// another meaning, and the version rises only when an older convo would misread a newer file.
package export

import "github.com/convo/convo/parse/transcript"

// version is that of the format that is written, and the newest that is read.
const version = 1

// A header opens an export, and an end closes it.
type header struct {
	Type     string `json:"type"`
	Version  int    `json:"version"`
	WithText bool   `json:"with_text"`
}

type end struct {
	Type    string `json:"type"`
	Threads int    `json:"threads"`
}

// A warning says that a source of the export was damaged, so that the export may lack usage too.
type warning struct {
	Type    string `json:"type"`
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Count   int    `json:"count"`
}

// A place says where a record belongs. Thread is the number of its thread in the export, from 1.
// N is its index among that thread's records of the same type, from 0. Records refer to each other
// by N and not by position, so the loss of one line does not spoil the references in the others.
type place struct {
	Type   string `json:"type"`
	Thread int    `json:"thread"`
	N      int    `json:"n"`
}

type thread struct {
	Type         string            `json:"type"`
	Thread       int               `json:"thread"`
	Agent        string            `json:"agent"`
	ID           string            `json:"id"`
	User         string            `json:"user,omitempty"`
	Machine      string            `json:"machine,omitempty"`
	Account      string            `json:"account,omitempty"`
	Tags         map[string]string `json:"tags,omitempty"`
	Project      string            `json:"project,omitempty"`
	Origin       string            `json:"origin,omitempty"`
	Start        moment            `json:"start,omitempty"`
	End          moment            `json:"end,omitempty"`
	State        string            `json:"state,omitempty"`
	Window       int64             `json:"window,omitempty"`
	Subagent     bool              `json:"subagent,omitempty"`
	SubagentType string            `json:"subagent_type,omitempty"`
	Parent       string            `json:"parent,omitempty"`
	Session      string            `json:"session,omitempty"`
	SpawnedBy    string            `json:"spawned_by,omitempty"`
	Task         string            `json:"task,omitempty"`
	Forked       bool              `json:"forked,omitempty"`
	ForkedFrom   string            `json:"forked_from,omitempty"`
	BaseThread   string            `json:"base_thread,omitempty"`
	BaseCall     string            `json:"base_call,omitempty"`
	BasePosition int64             `json:"base_position,omitempty"`
	DrivesAgent  string            `json:"drives_agent,omitempty"`
	DrivesID     string            `json:"drives_id,omitempty"`
	Sidecar      bool              `json:"sidecar,omitempty"`
	Log          bool              `json:"log,omitempty"`
	Filtered     bool              `json:"filtered,omitempty"`
	Incomplete   string            `json:"incomplete,omitempty"`
	Branch       string            `json:"branch,omitempty"`
	PullRequests []pullRequest     `json:"pull_requests,omitempty"`
	Approvals    []approval        `json:"approvals,omitempty"`

	CWD         string   `json:"cwd,omitempty"`
	Title       string   `json:"title,omitempty"`
	Named       bool     `json:"named,omitempty"`
	Description string   `json:"description,omitempty"`
	Replies     []string `json:"replies,omitempty"`
}

type pullRequest struct {
	Repository string `json:"repository,omitempty"`
	Number     int    `json:"number"`
	Branch     string `json:"branch,omitempty"`
	Head       bool   `json:"head,omitempty"`
}

type approval struct {
	Tool     string `json:"tool"`
	Denied   bool   `json:"denied,omitempty"`
	WaitedMS *int64 `json:"waited_ms,omitempty"`
}

type turn struct {
	place
	Key      string `json:"key,omitempty"`
	Root     string `json:"root,omitempty"`
	Start    moment `json:"start,omitempty"`
	End      moment `json:"end,omitempty"`
	PausedMS int64  `json:"paused_ms,omitempty"`
	Position int64  `json:"position,omitempty"`
	At       mark   `json:"at"`
	Outcome  string `json:"outcome,omitempty"`
	Prompt   string `json:"prompt,omitempty"`
	Reply    string `json:"reply,omitempty"`
}

type mark struct {
	Calls    int32 `json:"calls"`
	Arrivals int32 `json:"arrivals"`
}

// An identity names a call or tool use. Key is written only where it differs from the hash of ID.
type identity struct {
	ID  string `json:"id"`
	Key string `json:"key,omitempty"`
}

type tokens struct {
	Input        int64 `json:"input"`
	CacheRead    int64 `json:"cache_read"`
	CacheWrite5m int64 `json:"cache_write_5m"`
	CacheWrite1h int64 `json:"cache_write_1h"`
	Output       int64 `json:"output"`
	Reasoning    int64 `json:"reasoning"`
}

type setting struct {
	Model   string `json:"model,omitempty"`
	Effort  string `json:"effort,omitempty"`
	Tier    string `json:"tier,omitempty"`
	Region  string `json:"region,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Version string `json:"client_version,omitempty"`
	Skill   string `json:"skill,omitempty"`
}

type call struct {
	place
	identity
	Time moment `json:"time,omitempty"`
	Turn *int32 `json:"turn,omitempty"`
	setting
	Tokens     tokens           `json:"tokens"`
	Searches   int32            `json:"searches,omitempty"`
	Stated     transcript.Money `json:"stated_usd,omitempty"`
	DurationMS *int64           `json:"duration_ms,omitempty"`
	ReplyBytes int32            `json:"reply_bytes,omitempty"`
	Context    int32            `json:"context,omitempty"`
	Purpose    string           `json:"purpose,omitempty"`
	Grain      string           `json:"grain,omitempty"`
	Miss       string           `json:"miss_cause,omitempty"`
	Flags      []string         `json:"flags,omitempty"`
}

type tool struct {
	place
	identity
	Time       moment   `json:"time,omitempty"`
	Turn       *int32   `json:"turn,omitempty"`
	Call       *int32   `json:"call,omitempty"`
	Name       string   `json:"name"`
	Inner      string   `json:"inner,omitempty"`
	Program    string   `json:"program,omitempty"`
	Extension  string   `json:"extension,omitempty"`
	Subject    string   `json:"subject,omitempty"`
	Target     uint32   `json:"target,omitempty"`
	DurationMS *int64   `json:"duration_ms,omitempty"`
	Bytes      int32    `json:"bytes,omitempty"`
	Lines      int32    `json:"lines,omitempty"`
	Flags      []string `json:"flags,omitempty"`
	Summary    string   `json:"summary,omitempty"`
	// ArgumentBytes is a part of the call's ReplyBytes.
	ArgumentBytes int32 `json:"argument_bytes,omitempty"`
}

type arrival struct {
	place
	Calls int32    `json:"calls"`
	Part  string   `json:"part"`
	Label string   `json:"label,omitempty"`
	Tool  *int32   `json:"tool,omitempty"`
	Bytes int32    `json:"bytes"`
	Flags []string `json:"flags,omitempty"`
}

type compaction struct {
	place
	Key     string `json:"key,omitempty"`
	Time    moment `json:"time,omitempty"`
	Turn    *int32 `json:"turn,omitempty"`
	At      mark   `json:"at"`
	Keep    mark   `json:"keep"`
	Before  int64  `json:"tokens_before,omitempty"`
	Trigger string `json:"trigger,omitempty"`
	Remote  *bool  `json:"remote,omitempty"`
}

type rewind struct {
	place
	At mark `json:"at"`
	To mark `json:"to"`
}

type clearing struct {
	place
	At    mark     `json:"at"`
	Tools []string `json:"tool_keys,omitempty"`
}

type spawn struct {
	place
	Subagent     string `json:"subagent,omitempty"`
	SubagentType string `json:"subagent_type,omitempty"`
	Task         string `json:"task,omitempty"`
	Time         moment `json:"time,omitempty"`
	Turn         *int32 `json:"turn,omitempty"`
	Tool         *int32 `json:"tool,omitempty"`
	Started      bool   `json:"started,omitempty"`
	Included     bool   `json:"included,omitempty"`
	State        string `json:"state,omitempty"`
	Description  string `json:"description,omitempty"`
}

type apiError struct {
	place
	Key     string `json:"key,omitempty"`
	Time    moment `json:"time,omitempty"`
	Turn    *int32 `json:"turn,omitempty"`
	Kind    string `json:"kind"`
	Retried bool   `json:"retried,omitempty"`
}

type limit struct {
	place
	Name          string  `json:"name"`
	Time          moment  `json:"time,omitempty"`
	UsedPercent   float64 `json:"used_percent"`
	WindowMinutes int     `json:"window_minutes,omitempty"`
	Resets        moment  `json:"resets_at,omitempty"`
	Since         moment  `json:"since,omitempty"`
	Plan          string  `json:"plan,omitempty"`
	Model         string  `json:"model,omitempty"`
	EveryCall     bool    `json:"every_call,omitempty"`
}

type total struct {
	place
	Since     moment       `json:"since,omitempty"`
	Time      moment       `json:"time,omitempty"`
	Turn      *int32       `json:"turn,omitempty"`
	Calls     int32        `json:"calls"`
	Billed    bool         `json:"billed,omitempty"`
	Grain     string       `json:"grain,omitempty"`
	Subagents bool         `json:"subagents,omitempty"`
	Models    []modelTotal `json:"models"`
	LastTurn  int64        `json:"last_turn_tokens,omitempty"`
}

type modelTotal struct {
	Model    string           `json:"model,omitempty"`
	Tokens   tokens           `json:"tokens"`
	Searches int64            `json:"searches,omitempty"`
	Stated   transcript.Money `json:"stated_usd,omitempty"`
	Withheld bool             `json:"withheld,omitempty"`
	Tier     string           `json:"tier,omitempty"`
	Region   string           `json:"region,omitempty"`
}
