package parse

// A Retention is an agent's own clean-up: it deletes transcripts after so many days.
type Retention struct {
	Agent string
	Days  int
	// Setting names what changes it, in File.
	Setting, File string
}

// Retentions lists the clean-ups of the agents that are installed in the options' Home.
func Retentions(opts Options) []Retention {
	var all []Retention
	for _, agent := range agents() {
		if agent.Retention == nil {
			continue
		}
		for _, r := range agent.Retention(opts.home()) {
			all = append(all, Retention{Agent: agent.Name, Days: r.Days, Setting: r.Setting, File: r.File})
		}
	}
	return all
}
