// Package roo reads the task folders of Roo Code, a fork of Cline that writes Cline's dialect.
package roo

import (
	"github.com/convo/convo/parse/internal/dialects/cline"
	"github.com/convo/convo/parse/internal/format"
)

const (
	name                      = "roo"
	extension cline.Extension = "rooveterinaryinc.roo-cline"
)

// Agent describes Roo Code. Nothing in its tasks is its own, so it claims none, and gets those that no
// other agent of the dialect claims.
func Agent() format.Agent {
	return format.Agent{
		Name:     name,
		Roots:    extension.Roots,
		Ignores:  extension.Ignores,
		Classify: cline.Classify,
		Formats:  cline.Formats(format.Writer{Agent: name}),
	}
}
