package format

// Find returns the first format that matches, and its agent, or nil for both.
func Find(agents []Agent, match func(*Format) bool) (*Agent, *Format) {
	for i := range agents {
		for j := range agents[i].Formats {
			if f := &agents[i].Formats[j]; match(f) {
				return &agents[i], f
			}
		}
	}
	return nil, nil
}
