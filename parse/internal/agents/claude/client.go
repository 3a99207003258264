package claude

import (
	"fmt"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// These figures and settings were tried on Claude Code 2.1.358.
const (
	settingsFile = "~/.claude/settings.json"
	// The client compacts compactionReserve tokens below its window, and ignores a window under leastWindow.
	compactionReserve = 33_000
	leastWindow       = 100_000
	// The limits on results that the client has anyway.
	defaultShellBytes, leastShellBytes = 30_000, 4000
	defaultResultTokens                = 25_000
)

func client() transcript.Client {
	return transcript.Client{
		Compaction: transcript.CompactionRule{
			SummaryTokens: 4750, KeepsLastExchange: true, InstructionTokens: 1500, Reserve: compactionReserve, UsualWindow: 200_000,
		},
		Caps: []transcript.ResultCap{
			{Buckets: []transcript.Bucket{transcript.BucketBash}, BytesPerToken: 4, LeastBytes: leastShellBytes, Replaces: true, NoticeBytes: 2200},
			{Buckets: []transcript.Bucket{transcript.BucketMCP}, Replaces: true, NoticeBytes: 1260},
			{Buckets: []transcript.Bucket{transcript.BucketRead}},
		},
		Hooks: transcript.Hooks{EndsTurns: true, IsAutomatic: isAutomatic},
		Lines: []string{"fable", "opus", "sonnet"},
		Settings: transcript.Settings{
			CompactAt:  compactAt,
			CapResults: capResults,
			Model:      func(model string) transcript.Edit { return setting(`{"model": %s}`, format.Quote(model)) },
			SubagentModel: func(model string) transcript.Edit {
				// Without the second variable, Explore and any subagent that names a model keep their own.
				return setting(`{"env": {"CLAUDE_CODE_SUBAGENT_MODEL": %s, "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}}`, format.Quote(model))
			},
			CacheLifetime: func(lifetime string) transcript.Edit {
				return setting(`{"promptCacheTtl": %[1]s, "subagentPromptCacheTtl": %[1]s}`, format.Quote(lifetime))
			},
			DropServers: func(names []string) transcript.Edit {
				return setting(`{"permissions": {"deny": [%s]}}`, quoteEach(names, "mcp__", ""))
			},
			DropSkills: func(names []string) transcript.Edit {
				return setting(`{"skillOverrides": {%s}}`, quoteEach(names, "", `: "off"`))
			},
			DropHook: func(event string) transcript.Edit {
				return transcript.Edit{File: settingsFile, Text: "Make the " + event + " hook print less, or remove it.", InWords: true}
			},
			StandardTier: transcript.Edit{File: settingsFile, Text: `Remove "fastMode", and leave /fast off.`, InWords: true},
			NewTask:      transcript.Edit{Text: "Type /clear before the prompt.", InWords: true},
		},
	}
}

func setting(layout, value string) transcript.Edit {
	return transcript.Edit{File: settingsFile, Text: fmt.Sprintf(layout, value)}
}

func quoteEach(names []string, prefix, after string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = format.Quote(prefix+name) + after
	}
	return strings.Join(quoted, ", ")
}

func compactAt(tokens int64) transcript.Edit {
	if window := tokens + compactionReserve; window >= leastWindow {
		return setting(`{"autoCompactWindow": %s}`, fmt.Sprint(window))
	}
	// The percentage is of the smallest window, less the 20,000 tokens that are kept for the summary.
	const tokensPerPercent = 800
	return setting(`{"autoCompactWindow": 100000, "env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "%s"}}`, fmt.Sprint(tokens/tokensPerPercent))
}

// capResults leaves out a limit that would be higher than the client's own.
func capResults(tokens int64) transcript.Edit {
	if tokens >= defaultResultTokens {
		return transcript.Edit{}
	}
	keys := fmt.Sprintf(`"env": {"CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS": "%[1]d", "MAX_MCP_OUTPUT_TOKENS": "%[1]d"}`, tokens)
	if bytes := max(leastShellBytes, 4*tokens); bytes < defaultShellBytes {
		keys = fmt.Sprintf(`"bashOutputMaxChars": %d, %s`, bytes, keys)
	}
	return setting("{%s}", keys)
}
