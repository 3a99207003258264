// Package upkeep holds the commands that look after convo's own state, where the reports look at
// a bill: doctor, the history and the prices.
package upkeep

import (
	"fmt"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// withRows returns a document whose only field is a table of rows.
func withRows(rows report.Table, body ...report.Block) report.Document {
	return report.Document{Fields: []report.Field{{Name: "rows", Value: rows.Cell()}}, Rows: rows, Body: body}
}

func fileSize(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%d kB", (bytes+500)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// goneSessions counts the sessions that survive only in the history.
func goneSessions(v *analyze.View) int {
	count := 0
	for _, s := range v.Sessions(analyze.All).Top {
		if s.Gone {
			count++
		}
	}
	return count
}
