// Package parquet writes priced calls, their two splits and the windows of usage limits as tables for a query engine.
// docs/teams.md gives the schema, whose columns are never renamed or given another meaning.
package parquet

// A callRow is one call. Money is in nano-dollars, which the decimal type shows as dollars.
type callRow struct {
	Key    string            `parquet:"key"`
	Source string            `parquet:"source,dict"`
	Time   int64             `parquet:"time,optional,timestamp(millisecond)"`
	Tags   map[string]string `parquet:"tags"`
	dimensions
	SubagentID string `parquet:"subagent_id,optional,dict"`
	Turn       int32  `parquet:"turn"`
	Grain      string `parquet:"grain,dict"`
	Bucket     string `parquet:"bucket,dict"`

	LaunchedBySession string `parquet:"launched_by_session,optional,dict"`
	LaunchedByTurn    *int32 `parquet:"launched_by_turn"`

	Input        int64 `parquet:"input_tokens"`
	CacheRead    int64 `parquet:"cache_read_tokens"`
	CacheWrite5m int64 `parquet:"cache_write_5m_tokens"`
	CacheWrite1h int64 `parquet:"cache_write_1h_tokens"`
	Output       int64 `parquet:"output_tokens"`
	Reasoning    int64 `parquet:"reasoning_tokens"`
	Total        int64 `parquet:"total_tokens"`

	Cost       *int64 `parquet:"cost_usd,decimal(9:18)"`
	Estimated  bool   `parquet:"estimated"`
	LowerBound bool   `parquet:"lower_bound"`
}

// dimensions are in the order of dimensionNames. The empty string is written as null.
type dimensions struct {
	User     string `parquet:"user,optional,dict"`
	Machine  string `parquet:"machine,optional,dict"`
	Agent    string `parquet:"agent,optional,dict"`
	Version  string `parquet:"version,optional,dict"`
	Origin   string `parquet:"origin,optional,dict"`
	Project  string `parquet:"project,optional,dict"`
	Branch   string `parquet:"branch,optional,dict"`
	PR       string `parquet:"pr,optional,dict"`
	Session  string `parquet:"session,optional,dict"`
	Subagent string `parquet:"subagent,optional,dict"`
	Model    string `parquet:"model,optional,dict"`
	Effort   string `parquet:"effort,optional,dict"`
	Tier     string `parquet:"tier,optional,dict"`
	Purpose  string `parquet:"purpose,optional,dict"`
	Skill    string `parquet:"skill,optional,dict"`
	Outcome  string `parquet:"outcome,optional,dict"`
	Commit   string `parquet:"commit,optional,dict"`
	Ticket   string `parquet:"ticket,optional,dict"`
	Account  string `parquet:"account,optional,dict"`
	Block    string `parquet:"block,optional,dict"`
}

func dimensionNames() []string {
	return []string{
		"user", "machine", "agent", "version", "origin", "project", "branch", "pr", "session", "subagent", "model",
		"effort", "tier", "purpose", "skill", "outcome", "commit", "ticket", "account", "block",
	}
}

func dimensionsOf(v []string) dimensions {
	return dimensions{v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11], v[12], v[13], v[14], v[15], v[16], v[17], v[18], v[19]}
}

// An activityRow is a call's share of one bucket and label.
type activityRow struct {
	Key    string `parquet:"key"`
	Source string `parquet:"source,dict"`
	Bucket string `parquet:"bucket,dict"`
	Label  string `parquet:"label,optional,dict"`
	Tokens int64  `parquet:"tokens"`
	Cost   *int64 `parquet:"cost_usd,decimal(9:18)"`
}

// A contextRow is a call's share of one part.
type contextRow struct {
	Key    string `parquet:"key"`
	Source string `parquet:"source,dict"`
	Part   string `parquet:"part,dict"`
	Tokens int64  `parquet:"tokens"`
	Cost   *int64 `parquet:"cost_usd,decimal(9:18)"`
}

// A limitRow is one window of a subscription's limits, as its readings give it. A zero is written as null where
// the column is optional.
type limitRow struct {
	Source  string `parquet:"source,dict"`
	User    string `parquet:"user,optional,dict"`
	Agent   string `parquet:"agent,dict"`
	Account string `parquet:"account,optional,dict"`
	Name    string `parquet:"name,dict"`
	Minutes int32  `parquet:"window_minutes,optional"`
	Plan    string `parquet:"plan,optional,dict"`

	Start  int64   `parquet:"start,optional,timestamp(millisecond)"`
	Resets int64   `parquet:"resets_at,optional,timestamp(millisecond)"`
	Used   float64 `parquet:"used_percent"`
	Read   int64   `parquet:"read_at,optional,timestamp(millisecond)"`
	Hit    int64   `parquet:"hit_at,optional,timestamp(millisecond)"`
}
