package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// errorAt returns an error at the line of a key, for a mistake that shows only once the file is decoded.
func (c *Config) errorAt(table, key, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", c.Path, c.lineOf(table, key), fmt.Sprintf(format, args...))
}

// lineOf returns the line that sets a key, or the one on which the inline table that holds it begins.
func (c *Config) lineOf(table, key string) (line int) {
	var parser unstable.Parser
	var heading []string
	for parser.Reset(c.text); parser.NextExpression(); {
		expression := parser.Expression()
		var path []string
		var at unstable.Range
		for parts := expression.Key(); parts.Next(); {
			path, at = append(path, string(parts.Node().Data)), parts.Node().Raw
		}
		if expression.Kind == unstable.KeyValue {
			path = slices.Concat(heading, path)
		} else {
			heading = path
		}
		// The decoder ignores the letter case of a setting's name.
		if strings.EqualFold(path[0], table) && (len(path) == 1 || strings.EqualFold(path[1], key)) {
			line = parser.Shape(at).Start.Line
		}
	}
	return line
}
