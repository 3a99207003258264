package transcript

// Hooks says how a client treats a command that it runs before a prompt or a tool.
type Hooks struct {
	// EndsTurns is true where a hook that runs before a tool can end the turn.
	EndsTurns bool
	// IsAutomatic, if set, tells a prompt that the client wrote itself, such as the report of a
	// background task. The hook runs for it as for a typed one, but nobody could send it again.
	IsAutomatic func(prompt string) bool
}

// A Hook is a command that a client is set to run at an event.
type Hook struct {
	Event, Command string
	// Untrusted is true where the client skips the command until the person approves it.
	Untrusted bool
}

// HookSettings are the hooks of one installation of a client.
type HookSettings struct {
	// File is where hooks are to be added. It need not exist.
	File string
	// Damaged is true if File exists and cannot be read.
	Damaged bool
	Hooks   []Hook
}
