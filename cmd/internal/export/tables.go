package export

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/lake"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func writeTables(con *console.Console, s *query.Selection, options Options) error {
	filter, err := wholeDays(s.Filter, s.Zone)
	if err != nil {
		return err
	}
	picked, err := s.Data.Pick(filter)
	if err != nil {
		return err
	}
	source := sourceName(options.Stamp, con.Home)
	batch := lake.NewBatch(string(options.Output), source)
	defer batch.Discard()
	if err := report.WriteParquet(picked, filter, source, options.Stamp, batch); err != nil {
		return err
	}
	windows, err := limits.Windows(picked, transcript.Time(s.Now.UnixMilli()))
	if err != nil {
		return err
	}
	// In a shared folder, a user may have the right to write only to the tables that were set up for them.
	if err := report.WriteParquetLimits(windows, s.Zone, source, options.Stamp.User, batch); errors.Is(err, fs.ErrPermission) {
		con.Remark("warning: the table of limits is not up to date: %v", err)
	} else if err != nil {
		return err
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	con.Remark("wrote %s to %s, in %s named %s.parquet",
		view.Counted(picked.Totals().Calls, "call"), options.Output, view.Counted(batch.Len(), "file"), source)
	return nil
}

// sourceName names this run's files. Without --machine it goes by the host and the home folder,
// so that homes which share a folder do not write to each other's files.
func sourceName(stamp transcript.Stamp, home string) string {
	place := ""
	if stamp.Machine == "" {
		host, _ := os.Hostname()
		place = host + "\x00" + home
	}
	return lake.SourceName(stamp.User, stamp.Machine, place)
}

// wholeDays widens a filter's range to the start of its first day and the end of its last.
func wholeDays(filter analyze.Filter, zone *time.Location) (analyze.Filter, error) {
	first, errFirst := dayOf(filter.Since, zone)
	last, errLast := dayOf(filter.Until, zone)
	if filter.Since != 0 {
		filter.Since = max(1, transcript.Time(first.Start.UnixMilli()))
	}
	if filter.Until != 0 {
		filter.Until = max(1, transcript.Time(last.End.UnixMilli()-1))
	}
	return filter, cmp.Or(errFirst, errLast)
}

func dayOf(at transcript.Time, zone *time.Location) (period.Period, error) {
	return period.Parse("today", time.UnixMilli(int64(at)).In(zone))
}
