package format

import (
	"os"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// A HookGroup is one element of the list that an agent's settings have for an event.
type HookGroup struct {
	Hooks []struct {
		Command string   `json:"command" toml:"command"`
		Args    []string `json:"args" toml:"args"`
	} `json:"hooks" toml:"hooks"`
}

// Trust says whether the person has approved a hook, given its event and its place in the event's list.
type Trust func(event string, group, index int) bool

// ReadHooks decodes the key "hooks" of a JSON file of settings, and nothing else in it. trusts is nil
// for a client that runs every hook.
func ReadHooks(file string, trusts Trust) transcript.HookSettings {
	var settings struct {
		Hooks map[string][]HookGroup `json:"hooks"`
	}
	found := transcript.HookSettings{File: file}
	if info, err := os.Stat(file); err != nil || info.Size() == 0 {
		return found
	}
	if found.Damaged = Unmarshal(SmallFile(file), &settings) != nil; !found.Damaged {
		found.Hooks = ListHooks(settings.Hooks, trusts)
	}
	return found
}

// ListHooks returns the hooks of every event, in no order.
func ListHooks(events map[string][]HookGroup, trusts Trust) []transcript.Hook {
	var hooks []transcript.Hook
	for event, groups := range events {
		for g, group := range groups {
			for i, hook := range group.Hooks {
				command := strings.Join(append([]string{hook.Command}, hook.Args...), " ")
				hooks = append(hooks, transcript.Hook{Event: event, Command: command, Untrusted: trusts != nil && !trusts(event, g, i)})
			}
		}
	}
	return hooks
}
