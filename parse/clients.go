package parse

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Clients returns what is known of the agents' programs, by the agent's name.
func Clients() map[string]transcript.Client {
	clients := map[string]transcript.Client{}
	all := agents()
	for _, agent := range all {
		if agent.Client != nil {
			clients[agent.Name] = agent.Client()
		}
		if original := originalOf(all, &agent); original != "" {
			client := clients[agent.Name]
			client.Original = original
			clients[agent.Name] = client
		}
	}
	return clients
}

// originalOf returns the agent that gets a source of fork's if fork does not claim it, or "".
func originalOf(all []format.Agent, fork *format.Agent) string {
	for _, own := range fork.Formats {
		original, _ := format.Find(all, func(f *format.Format) bool { return own.Claims != nil && f.Dialect == own.Dialect && f.Claims == nil })
		if original != nil {
			return original.Name
		}
	}
	return ""
}
