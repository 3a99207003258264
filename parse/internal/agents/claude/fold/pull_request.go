package fold

import (
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/transcript"
)

// A pendingPull is a pullCommand that ran since the last call. The client logs a change of branch only
// with the next call, so it is settled then.
type pendingPull struct {
	Command record.PullCommand `json:"command"`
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
		case pending.Command.ChecksOut == pull.Number && branchNow != pending.Branch:
			pull.Branch = branchNow
		case pending.Command.Pushed == pull.Number || pending.Command.Creates && !slices.ContainsFunc(before, same):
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
