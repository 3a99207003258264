package record

import (
	"bytes"
	"strconv"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

// A PullCommand is a shell command that shows which branch is a pull request's own.
type PullCommand struct {
	Creates bool `json:"creates,omitempty"`
	// Pushed is the number of the pull request that it created or pushed to, where its result says so.
	Pushed int `json:"pushed,omitempty"`
	// ChecksOut is the number of the pull request that it checks out.
	ChecksOut int `json:"checks_out,omitempty"`
}

// pullCommandOf knows the commands of GitHub's gh and GitLab's glab.
func pullCommandOf(command []byte) PullCommand {
	_, rest, found := bytes.Cut(command, []byte("gh pr c"))
	if !found {
		_, rest, _ = bytes.Cut(command, []byte("glab mr c"))
	}
	if number, ok := bytes.CutPrefix(rest, []byte("heckout ")); ok {
		digits := len(number) - len(bytes.TrimLeft(number, "0123456789"))
		n, _ := strconv.Atoi(string(number[:digits])) // a name or a URL leaves 0
		return PullCommand{ChecksOut: n}
	}
	return PullCommand{Creates: bytes.HasPrefix(rest, []byte("reate"))}
}

// decodeGitOperation returns the number of the pull request that a command created, or worked on as
// it pushed its branch. It is 0 for any other operation, such as a merge. commit is the one that it made, if any.
func decodeGitOperation(c *jsonl.Cursor) (pull int, commit []byte) {
	own := false
	for key := range c.Fields() {
		switch string(key) {
		case "commit":
			commit = field(c, "sha").Bytes()
		case "push":
			own = true
		case "pr":
			for key := range c.Fields() {
				switch string(key) {
				case "number":
					pull = int(format.Size(number(c)))
				case "action":
					own = c.String().Is("created") || own
				}
			}
		}
	}
	if !own {
		return 0, commit
	}
	return pull, commit
}
