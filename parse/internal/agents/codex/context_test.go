package codex

import "testing"

func TestPartsOfThePrompt(t *testing.T) {
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"the system prompt again": {[]string{said("developer", "Be brief.")}, ""},
		"a model switch":          {[]string{said("developer", "<model_switch>new")}, " system:17@0~"},
		"a hook's text":           {[]string{said("developer", "Hello")}, " injected/developer:5@0"},
		"instructions and the environment": {
			[]string{said("user", "# AGENTS.md instructions", "<environment_context>"), said("user", "Hi"), typed("Hi")},
			" instructions/AGENTS.md:24@0 injected/environment_context:21@0 prompts:2@0",
		},
		"a prompt that starts with a tag": {[]string{said("user", "<skill>why?"), typed("<skill>why?")}, " prompts:11@0"},
		"a prompt whose message is lost":  {[]string{said("user", "<turn_aborted>"), typed("Hi")}, " injected/turn_aborted:14@0"},
		"an image":                        {[]string{itemLine("message", `,"role":"user","content":[{"image_url":"data:"}]`)}, " prompts:4000@0"},
		"a list of skills": {
			[]string{said("developer", "<skills_instructions>\n- pdf: Reads. (file: a)\n- Rule: Be kind.\n")},
			" skills/pdf:24@0 skills:39@0",
		},
		"skills inside AGENTS.md": {
			[]string{said("user", "# AGENTS.md instructions\n## Skills\n- pdf: Reads. (file: a)\n")},
			" instructions/AGENTS.md:24@0 skills/pdf:24@0 skills:11@0",
		},
		"deferred tools": {[]string{said("developer", "<tools>\n- mcp__db\n- goals: x\n")}, " tool_definitions/db:10@0 tool_definitions:19@0"},
		"tool definitions and an update": {
			[]string{itemLine("additional_tools", `,"tools":[{"name":"mcp__db"},{"name":"exec"}]`), itemLine("additional_tools", `,"tools":[{"name":"exec"}]`)},
			" tool_definitions/db:19@0! tool_definitions:16@0! tool_definitions:16@0~",
		},
		"what a compaction keeps": {
			[]string{counted(1, 1), lineOf("compacted", `"message":"Summary","replacement_history":[`+
				`{"type":"message","role":"developer","content":"Be brief."},{"type":"message","role":"user","content":"Hi"},`+
				`{"type":"message","role":"user","content":"Summary"}]`)},
			" prompts:2@1 summary:7@1",
		},
		"a compaction that logs no history": {
			[]string{said("user", "<user_instructions>"), said("user", "Hi"), counted(1, 1), lineOf("compacted", `"message":"Summary"`)},
			" instructions/AGENTS.md:19@0 prompts:2@0 instructions/AGENTS.md:19@1 summary:7@1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			thread := threadOf(t, append([]string{metaLine(`,"base_instructions":{"text":"Be brief."}`)}, c.lines...)...)
			expect(t, "arrivals", arrivals(thread), "[system:9@0!"+c.want+"]")
		})
	}
}

func TestForkCarriesWhatItInheritedSinceTheLastCompaction(t *testing.T) {
	thread := threadOf(t, metaLine(`,"forked_from_id":"x","base_instructions":{"text":"Be brief."}`),
		started(-9), said("user", "dropped"), typed("dropped"),
		lineOf("compacted", `"replacement_history":[{"type":"compaction","encrypted_content":"xx"}]`),
		called("c1", "shell", "{}"), returned("c1", "out"), said("assistant", "done"), finished("done"),
		started(1), said("user", "Hi"), typed("Hi"), counted(1, 1))
	expect(t, "arrivals", arrivals(thread), "[system:9@0! summary:2@0 replies:7@0 tool_results:3@0 replies:4@0 prompts:2@0]")
	expect(t, "own turns, compactions and messages", []int{len(thread.Turns), len(thread.Compactions), len(thread.Messages)}, "[1 0 1]")
}

func TestFileWithABaseRepeatsNoSystemPrompt(t *testing.T) {
	thread := threadOf(t, metaLine(`,"base_instructions":{"text":"Be brief."},"history_base":{"thread_id":"old","end_ordinal_exclusive":38}`))
	expect(t, "arrivals", arrivals(thread), "[]")
	expect(t, "base", thread.Base, "{old {0 0} 38}")
}
