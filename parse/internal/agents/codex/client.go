package codex

import (
	"fmt"
	"strings"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// These figures and settings were tried on Codex 0.177.3.
const (
	configFile = "~/.codex/config.toml"
	// defaultResultTokens is the limit on results that the client has anyway.
	defaultResultTokens = 10_000
	// resultHeaderBytes is what the client puts before a result that it has cut.
	resultHeaderBytes = 200
)

// cacheLifetime is the pause after which most calls in published sessions missed the cache.
const cacheLifetime = 30 * time.Minute

func client() transcript.Client {
	return transcript.Client{
		Compaction: transcript.CompactionRule{SummaryTokens: 2000, KeepsPrompts: true, ReservePercent: 10},
		Caps: []transcript.ResultCap{
			{Tool: "exec", BytesPerToken: 4.8},
			{BytesPerToken: 4, NoticeBytes: resultHeaderBytes},
		},
		SharesOpening: true,
		CacheLifetime: cacheLifetime,
		Lines:         []string{"astra", "sol", "terra"},
		Settings: transcript.Settings{
			CompactAt: func(tokens int64) transcript.Edit {
				return setting(fmt.Sprint("model_auto_compact_token_limit = ", tokens))
			},
			CapResults: func(tokens int64) transcript.Edit {
				if tokens >= defaultResultTokens {
					return transcript.Edit{}
				}
				return setting(fmt.Sprint("tool_output_token_limit = ", tokens))
			},
			Model: func(model string) transcript.Edit { return setting("model = " + format.Quote(model)) },
			SubagentModel: func(model string) transcript.Edit {
				return setting("[agents]\ndefault_subagent_model = " + format.Quote(model))
			},
			DropServers: func(names []string) transcript.Edit {
				return instruction("Add enabled = false under " + joinEach(names, "[mcp_servers.%s]") + ".")
			},
			DropSkills: func(names []string) transcript.Edit {
				return instruction("Add a [[skills.config]] table with the skill's path and enabled = false, for " + joinEach(names, "%s") + ".")
			},
			StandardTier: instruction("Remove service_tier."),
			NewTask:      transcript.Edit{Text: "Type /new before the prompt.", InWords: true},
		},
	}
}

func setting(text string) transcript.Edit { return transcript.Edit{File: configFile, Text: text} }

func instruction(text string) transcript.Edit {
	return transcript.Edit{File: configFile, Text: text, InWords: true}
}

func joinEach(names []string, layout string) string {
	each := make([]string, len(names))
	for i, name := range names {
		each[i] = fmt.Sprintf(layout, format.Quote(name))
	}
	return strings.Join(each, ", ")
}
