package record

import "strings"

// CoworkFolder is the folder of the desktop app in which Cowork keeps its sessions.
const CoworkFolder = "local-agent-mode-sessions"

// IsCoworkScratch tells Cowork's own working directory, on the host or in its virtual machine.
func IsCoworkScratch(cwd, transcriptPath string) bool {
	return strings.Contains(cwd, CoworkFolder) || strings.HasPrefix(cwd, "/sessions/") && strings.Contains(transcriptPath, CoworkFolder)
}
