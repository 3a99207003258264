// Package wire reads the values that all of Codex's formats spell alike: texts, token counts and errors.
package wire

// Agent is the name of Codex in reports.
const Agent = "codex"

// LongestName bounds a tag, and the name of a skill, server or tool.
const LongestName = 64
