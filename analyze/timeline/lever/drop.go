package lever

import (
	"errors"
	"strings"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

const flagDrop = "drop"

// An Extension is a kind of thing that adds text to prompts, as it is named in --drop.
type Extension string

// The kinds of extension.
const (
	Server Extension = "mcp"
	Skill  Extension = "skill"
	Hook   Extension = "hook"
)

// Drop does without the text that an extension adds to prompts.
type Drop struct {
	Kind Extension
	Name string
}

func parseDrop(text string) (Change, error) {
	kind, name, _ := strings.Cut(text, ":")
	if d := (Drop{Extension(kind), name}); name != "" && (d.Kind == Server || d.Kind == Skill || d.Kind == Hook) {
		return d, nil
	}
	return nil, errors.New("want mcp:NAME, skill:NAME or hook:NAME; `convo context` lists the names")
}

// DropOf returns the change that empties an account, if there is one.
func DropOf(a timeline.Account) (Drop, bool) {
	switch event, isHook := strings.CutPrefix(a.Label, string(Hook)+":"); {
	case a.Label == "":
	case a.Part == transcript.PartToolDefinitions:
		return Drop{Server, a.Label}, true
	case a.Part == transcript.PartSkills:
		return Drop{Skill, a.Label}, true
	case a.Part == transcript.PartInjected && isHook:
		return Drop{Hook, event}, true
	}
	return Drop{}, false
}

// Flag implements [Change].
func (Drop) Flag() string      { return flagDrop }
func (d Drop) value() string   { return string(d.Kind) + ":" + d.Name }
func (d Drop) subject() string { return d.value() }

// String returns the change as it is typed.
func (d Drop) String() string { return d.value() }

func (d Drop) policy(c *Conversation) timeline.Policy {
	share := proseShare
	if d.Kind == Server {
		share = 1
	}
	return c.removing(share, func(a timeline.Account) bool {
		drop, _ := DropOf(a)
		return drop == d
	})
}
