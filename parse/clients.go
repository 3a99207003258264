package parse

import "github.com/convo/convo/parse/transcript"

// Clients returns what is known of the agents' programs, by the agent's name.
func Clients() map[string]transcript.Client {
	clients := map[string]transcript.Client{}
	for _, agent := range agents() {
		if agent.Client != nil {
			clients[agent.Name] = agent.Client()
		}
	}
	return clients
}
