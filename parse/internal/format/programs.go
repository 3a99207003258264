package format

// A Program is a name by which a shell command runs an agent. It has at least two letters.
type Program struct{ Name, Agent string }

// ProgramsOf lists the programs of some agents: each one's own name, and its [Agent.Programs].
func ProgramsOf(agents []Agent) []Program {
	var programs []Program
	for i := range agents {
		// What has no tools of its own only holds other agents' sessions.
		if agent := &agents[i]; agent.Classify != nil {
			for _, name := range append([]string{agent.Name}, agent.Programs...) {
				programs = append(programs, Program{name, agent.Name})
			}
		}
	}
	return programs
}
