package ledger

import (
	"slices"
	"strconv"

	"github.com/convo/convo/parse/transcript"
)

type branchID struct{ project, branch string }

type pullRequestID struct {
	project, repository string
	number              int
}

// pullRequestLinks are the branches that were checked out when one pull request was linked, in order.
type pullRequestLinks struct {
	pullRequestID
	// heads are the ones that a source shows to be the pull request's own.
	heads, others []string
}

// PullRequestOf returns the number of the pull request that an entry's branch belongs to, or "". The
// first call reads every family that names one.
func (l *Ledger) PullRequestOf(e *Entry) string {
	return l.pullRequests()[branchID{e.Turn.Session.Project, e.Terms.Branch}]
}

// placePullRequests gives each branch its pull request's number, or "" where it has several.
//
// A client repeats its latest link whatever branch is checked out, so a link alone does not say which
// branch is the pull request's. Those whose branch is known are placed first. Each of the rest takes
// the first branch on which it was linked and that no other pull request has.
func (l *Ledger) placePullRequests() map[branchID]string {
	numbers, certain := map[branchID]string{}, map[branchID]bool{}
	place := func(request *pullRequestLinks, branch string) {
		id, number := branchID{request.project, branch}, strconv.Itoa(request.number)
		if earlier, taken := numbers[id]; taken && earlier != number {
			number = ""
		}
		numbers[id] = number
	}
	requests := l.pullRequestLinks()
	for _, request := range requests {
		for _, branch := range request.heads {
			place(request, branch)
			certain[branchID{request.project, branch}] = true
		}
	}
	for _, request := range requests {
		onSeveral := slices.ContainsFunc(request.others, func(branch string) bool { return branch != request.others[0] })
		possible := slices.DeleteFunc(request.others, func(branch string) bool { return certain[branchID{request.project, branch}] })
		if len(request.heads) > 0 || len(possible) == 0 {
			continue
		}
		free := slices.IndexFunc(possible, func(branch string) bool {
			_, taken := numbers[branchID{request.project, branch}]
			return !taken
		})
		if free >= 0 {
			place(request, possible[free])
		} else if !onSeveral {
			// Two pull requests have no branch but this one, so its cost cannot be given to either.
			place(request, possible[0])
		}
	}
	return numbers
}

func (l *Ledger) pullRequestLinks() []*pullRequestLinks {
	var requests []*pullRequestLinks
	byID := map[pullRequestID]*pullRequestLinks{}
	for f := range l.InOrder(func(o *transcript.Outline) bool { return o.Linked }) {
		for _, s := range f.Sessions {
			for _, link := range s.PullRequests() {
				id := pullRequestID{s.Project, link.Repository, link.Number}
				if byID[id] == nil {
					byID[id] = &pullRequestLinks{pullRequestID: id}
					requests = append(requests, byID[id])
				}
				if request := byID[id]; link.Head && link.Branch != "" {
					request.heads = append(request.heads, link.Branch)
				} else if link.OnTopicBranch() {
					request.others = append(request.others, link.Branch)
				}
			}
		}
	}
	return requests
}

// PullRequests lists those that the session opened or was linked to, with repeats.
func (s *Session) PullRequests() []transcript.PullRequest {
	var requests []transcript.PullRequest
	for _, t := range s.Threads {
		requests = append(requests, t.PullRequests...)
	}
	return requests
}
