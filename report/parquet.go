package report

import (
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report/internal/parquet"
)

// A ParquetFolder holds one source's files, one for each table and day.
type ParquetFolder = parquet.Folder

// WriteParquet writes a view into a folder, as the tables "calls", "activity" and "context", and
// keeps the other calls that are there. filter is the one that picked the view. source names the
// writer in every row, and stamp fills in what the calls' own stamps leave out.
func WriteParquet(v *analyze.View, filter analyze.Filter, source string, stamp transcript.Stamp, folder ParquetFolder) error {
	return parquet.Write(v, filter, source, stamp, folder)
}

// WriteParquetLimits writes windows into a folder, as the table "limits", and keeps the others that are there.
// Days are cut in zone, and user fills in for windows that name none.
func WriteParquetLimits(windows []limits.Window, zone *time.Location, source, user string, folder ParquetFolder) error {
	return parquet.WriteLimits(windows, zone, source, user, folder)
}
