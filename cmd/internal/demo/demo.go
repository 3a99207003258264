// Package demo holds the invented transcripts that --demo reads.
package demo

import (
	"embed"
	"io/fs"
)

//go:generate go run ./generate

//go:embed all:home
var files embed.FS

// FS returns a home folder as the agents would have left it, except that transcripts are compressed.
func FS() fs.FS {
	home, _ := fs.Sub(files, "home") // fails only for a malformed name
	return home
}
