package record

import (
	"bytes"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// The values of a record's origin, and the marks by which the client's own texts are known.
const (
	OriginHuman = "human"
	// OriginParent marks a further task that a subagent was sent.
	OriginParent = "coordinator"

	notificationTag = "<task-notification>"
	teammateTag     = "<teammate-message teammate_id="
	SkillTag        = "<command-message>"
	InterruptMark   = "[Request interrupted by user"
	CaveatMark      = "Caveat: The messages below"
	ImageMark       = "[image]"
	SkillHeading    = "Base directory for this skill: "
)

// The labels of text that the client puts in the person's place.
const (
	LabelCommand      = "local_command"
	LabelShell        = "shell_escape"
	LabelNotification = "task_notification"
	LabelInterrupt    = "interrupt"
	LabelTeammate     = "teammate"
	labelEditor       = "ide"
	LabelReminder     = "reminder"
)

// ClientLabel names text that the client wrote, by how it starts. It is "" for any other.
func ClientLabel(s jsonl.String) string {
	switch {
	case s.IsZero() || !strings.ContainsRune(`<[\A`, rune(s.Raw[0])):
		return ""
	case s.HasPrefix("<command-name>") || s.HasPrefix("<local-command-"):
		return LabelCommand
	case s.HasPrefix("<bash-"):
		return LabelShell
	case s.HasPrefix(notificationTag):
		return LabelNotification
	case s.HasPrefix(InterruptMark):
		return LabelInterrupt
	case s.HasPrefix(teammateTag) || s.HasPrefix("Another Claude session sent a message:\n"+teammateTag):
		return LabelTeammate
	case s.HasPrefix("<ide_"):
		return labelEditor
	case s.HasPrefix("<system-reminder>"):
		return LabelReminder
	}
	return ""
}

// IsContext reports whether a label is that of text which is sent along with a prompt.
func IsContext(label string) bool { return label == labelEditor || label == LabelReminder }

// SplitContext separates the context that an editor or the client put at the start of a text from what was typed.
func SplitContext(s jsonl.String) (context, typed []byte) {
	text := s.Bytes()
	typed = text
	for bytes.HasPrefix(typed, []byte("<ide_")) || bytes.HasPrefix(typed, []byte("<system-reminder>")) {
		tag, _, _ := bytes.Cut(typed[1:], []byte(">"))
		_, rest, closed := bytes.Cut(typed, slices.Concat([]byte("</"), tag, []byte(">")))
		if !closed {
			break
		}
		typed = bytes.TrimLeft(rest, " \t\r\n")
	}
	return text[:len(text)-len(typed)], typed
}

// TypedAfterContext returns the first text that is no context, the mark of an image, or nothing.
func (m *Message) TypedAfterContext() (typed []byte) {
	for i := range m.Blocks {
		if b := &m.Blocks[i]; b.Kind == BlockImage {
			typed = []byte(ImageMark)
		} else if _, text := SplitContext(b.Text); b.Kind == BlockText && len(text) > 0 {
			return text
		}
	}
	return typed
}

// Words returns the main text of a message, and the size of its texts and images.
func (m *Message) Words() (main jsonl.String, size int) {
	for i := range m.Blocks {
		switch b := &m.Blocks[i]; b.Kind {
		case BlockText:
			size += b.Text.Size
			if main.IsZero() || IsContext(ClientLabel(main)) && !IsContext(ClientLabel(b.Text)) {
				main = b.Text
			}
		case BlockImage:
			size += transcript.ImageBytes
		default:
		}
	}
	return main, size
}

// IsCommand reports whether a text is the client's markup for a typed command or skill.
func IsCommand(s jsonl.String) bool {
	return s.HasPrefix(SkillTag) || s.HasPrefix("<command-name>")
}

// TypedCommand spells a command or skill as it was typed: "/name arguments".
func TypedCommand(text []byte) []byte {
	name := Tagged(text, "command-name")
	if len(name) == 0 {
		name = Tagged(text, "command-message")
	}
	return bytes.TrimSpace(slices.Concat([]byte("/"), bytes.TrimPrefix(name, []byte("/")), []byte(" "), Tagged(text, "command-args")))
}

// Tagged returns what stands between <tag> and </tag>.
func Tagged(text []byte, tag string) []byte {
	_, rest, _ := bytes.Cut(text, []byte("<"+tag+">"))
	inside, _, _ := bytes.Cut(rest, []byte("</"+tag+">"))
	return bytes.TrimSpace(inside)
}
