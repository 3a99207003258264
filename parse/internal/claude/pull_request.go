package claude

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A pullCommand is a shell command that shows which branch is a pull request's own.
type pullCommand struct {
	Creates bool `json:"creates,omitempty"`
	// Pushed is the number of the pull request that it created or pushed to, where its result says so.
	Pushed int `json:"pushed,omitempty"`
	// ChecksOut is the number of the pull request that it checks out.
	ChecksOut int `json:"checks_out,omitempty"`
}

// pullCommandOf knows the commands of GitHub's gh and GitLab's glab.
func pullCommandOf(command []byte) pullCommand {
	_, rest, found := bytes.Cut(command, []byte("gh pr c"))
	if !found {
		_, rest, _ = bytes.Cut(command, []byte("glab mr c"))
	}
	if number, ok := bytes.CutPrefix(rest, []byte("heckout ")); ok {
		digits := len(number) - len(bytes.TrimLeft(number, "0123456789"))
		n, _ := strconv.Atoi(string(number[:digits])) // a name or a URL leaves 0
		return pullCommand{ChecksOut: n}
	}
	return pullCommand{Creates: bytes.HasPrefix(rest, []byte("reate"))}
}

// decodeGitOperation returns the number of the pull request that a command created, or worked on as
// it pushed its branch. It is 0 for any other operation, such as a merge.
func decodeGitOperation(c *jsonl.Cursor) (pull int) {
	own := false
	for key := range c.Fields() {
		switch string(key) {
		case "push":
			own = true
		case "pr":
			for key := range c.Fields() {
				switch string(key) {
				case "number":
					pull = int(clamp(number(c)))
				case "action":
					own = c.String().Is("created") || own
				}
			}
		}
	}
	if !own {
		return 0
	}
	return pull
}

// A pendingPull is a pullCommand that ran since the last call. The client logs a change of branch only
// with the next call, so it is settled then.
type pendingPull struct {
	pullCommand
	// Branch was checked out before the command, and Links counts the links logged by then.
	Branch string `json:"branch,omitempty"`
	Links  int    `json:"links,omitempty"`
}

func (c *conversation) foldPullRequest(pull transcript.PullRequest) {
	if pull.Number > 0 {
		pull.Branch = c.Branch
		c.linkPullRequest(pull)
	}
}

func (c *conversation) linkPullRequest(pull transcript.PullRequest) {
	t := c.thread
	recent := t.PullRequests[max(0, len(t.PullRequests)-searchReach):]
	i := slices.IndexFunc(recent, func(known transcript.PullRequest) bool {
		return known.Number == pull.Number && known.Repository == pull.Repository && known.Branch == pull.Branch
	})
	if i < 0 {
		t.PullRequests = append(t.PullRequests, pull)
	} else if pull.Head {
		recent[i].Head = true
	}
}

// notePullRequestHead marks the branch of the pull request that was just created or checked out.
func (c *conversation) notePullRequestHead(branchNow string) {
	links, pending := c.thread.PullRequests, c.Pull
	c.Pull = nil
	before := links[:min(pending.Links, len(links))]
	for _, pull := range slices.Backward(links[max(0, len(links)-searchReach):]) {
		same := func(other transcript.PullRequest) bool { return other.Number == pull.Number }
		switch {
		case pending.ChecksOut == pull.Number && branchNow != pending.Branch:
			pull.Branch = branchNow
		case pending.Pushed == pull.Number || pending.Creates && !slices.ContainsFunc(before, same):
			// One command line may leave the main branch, commit, and create the pull request.
			if pull.Branch = pending.Branch; !pull.OnTopicBranch() {
				pull.Branch = branchNow
			}
		default:
			continue
		}
		pull.Head = true
		c.linkPullRequest(pull)
		return
	}
}
