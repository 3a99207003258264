package cmd

import (
	"os"
	"time"

	"github.com/convo/convo/cmd/internal/lake"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func (a *app) exportTables(q *query, flags exportFlags) error {
	// A file is a whole day, so a range that began or ended within one would lose the rest of it.
	filter, first, last := q.filter, "", "9999"
	if filter.Since != 0 {
		first, filter.Since = a.dayAround(filter.Since, 0)
	}
	if filter.Until != 0 {
		last, filter.Until = a.dayAround(filter.Until, 1)
		filter.Until--
	}
	picked, err := pick(q.ledger, filter)
	if err != nil {
		return err
	}

	// Without a name for the machine, homes that share a folder must still not replace each other's files.
	place := ""
	if flags.Stamp.Machine == "" {
		host, _ := os.Hostname()
		place = host + "\x00" + a.Home
	}
	source := lake.SourceName(flags.Stamp.User, flags.Stamp.Machine, place)
	batch := lake.NewBatch(flags.output, source)
	defer batch.Discard()
	if err := report.WriteParquet(picked, source, flags.Stamp, batch.Add); err != nil {
		return err
	}
	dated := filter.Since != 0 || filter.Until != 0
	if err := batch.Commit(func(day string) bool { return !dated || day != "" && day >= first && day <= last }); err != nil {
		return err
	}
	a.remark("wrote %s to %s, in %s named %s.parquet",
		view.Counted(picked.Totals().Calls, "call"), flags.output, view.Counted(batch.Len(), "file"), source)
	return nil
}

// dayAround returns the name of a moment's day, and the start of the day so many days after that.
func (a *app) dayAround(at transcript.Time, later int) (string, transcript.Time) {
	local := time.UnixMilli(int64(at)).In(a.flags.zone)
	start := time.Date(local.Year(), local.Month(), local.Day()+later, 0, 0, 0, 0, a.flags.zone)
	return local.Format(time.DateOnly), max(1, transcript.Time(start.UnixMilli()))
}
