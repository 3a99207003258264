package report

import (
	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report/internal/parquet"
)

// WriteParquet writes a view as the tables "calls", "activity" and "context". It passes save the
// content of one file for each table and day, which is valid only during that call; the day is
// empty for undated calls. source names the writer in every row, and stamp fills in what the
// calls' own stamps leave out.
func WriteParquet(v *analyze.View, source string, stamp transcript.Stamp, save func(table, day string, data []byte) error) error {
	return parquet.Write(v, source, stamp, save)
}
