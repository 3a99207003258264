package format

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled when it is first used, so that it costs
// nothing in a run that reads no file of its agent.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
