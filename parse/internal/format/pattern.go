package format

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled when it is first used, so that an agent which
// is not installed costs nothing at start-up.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
