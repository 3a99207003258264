package parse

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/convo/convo/parse/internal/export"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// ExportOptions say whose work an export is, and how much it tells.
type ExportOptions = export.Options

// WriteExport streams threads to w as versioned NDJSON, which [Open] reads like any other source.
func WriteExport(w io.Writer, threads iter.Seq[*transcript.Thread], opts ExportOptions) error {
	return export.Write(w, threads, opts)
}

// IsCarried reports whether a problem's message tells of the sources that an export was made from,
// and not of the export's own lines.
func IsCarried(message string) bool { return strings.HasPrefix(message, export.CarriedPrefix) }

// refuseNewerExports fails on an export that this release cannot read, since a total without it would be wrong.
func refuseNewerExports(entries []*index.Entry) error {
	for _, e := range entries {
		for _, p := range e.Problems {
			if p.Kind == export.TooNew {
				return fmt.Errorf("%s:%d: %s", e.Path, p.Line, p.Message)
			}
		}
	}
	return nil
}
