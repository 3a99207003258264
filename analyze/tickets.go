package analyze

import (
	"regexp"

	"github.com/convo/convo/analyze/ledger"
)

// usualTicket matches the keys of trackers such as Jira and Linear, as in feature/PAY-123-refunds.
const usualTicket = `[A-Z][A-Z0-9]+-[0-9]+`

// ticketDimension takes the first match of a pattern in a call's branch or, if the pattern has a group
// named ticket, what that matched. A nil pattern is the usual one.
func ticketDimension(pattern *regexp.Regexp) Dimension {
	if pattern == nil {
		pattern = regexp.MustCompile(usualTicket)
	}
	group := max(0, pattern.SubexpIndex("ticket"))
	return func() Valuer {
		tickets := map[string]string{"": ""}
		return func(e *ledger.Entry) string {
			ticket, known := tickets[e.Terms.Branch]
			if !known {
				if match := pattern.FindStringSubmatch(e.Terms.Branch); match != nil {
					ticket = match[group]
				}
				tickets[e.Terms.Branch] = ticket
			}
			return ticket
		}
	}
}
