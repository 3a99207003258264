package config

import (
	"regexp"

	"github.com/pelletier/go-toml/v2/unstable"
)

// ticketSettings is the table [tickets].
type ticketSettings struct {
	Pattern ticketPattern `toml:"pattern"`
}

type ticketPattern struct{ compiled *regexp.Regexp }

// UnmarshalText compiles the pattern. Its errors are of the kind to which the decoder adds the line.
func (p *ticketPattern) UnmarshalText(text []byte) error {
	const example = `'[A-Z]+-\d+'`
	compiled, err := regexp.Compile(string(text))
	switch {
	case err != nil:
		return unstable.NewParserError(text, "tickets.pattern is no regular expression, such as %s: %v", example, err)
	case compiled.MatchString(""):
		return unstable.NewParserError(text, "tickets.pattern matches the empty text, so it names no ticket; write one such as %s", example)
	}
	p.compiled = compiled
	return nil
}
