package query

import (
	"context"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/forecast"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view/outlook"
	"github.com/convo/convo/report"
)

func forecastReport() Report {
	return Report{
		Name: "forecast", Topic: Cost,
		Short: "Where the month will end, against your budget and plans",
		Long: `Show the month so far and project its end, with weekdays and weekends at their own
pace. With [budget] and [plans] in config.toml, say when the budget runs out and
what each subscription has been worth. --until picks an earlier month or day.`,
		Example: `  convo forecast
  convo forecast --by user exports/
  convo forecast --until last-month`,
		Own:    []Param{byParam("split it by `DIMENSION[,...]`, as stats does, but not by a period")},
		check:  func(q *Query, _ time.Time) error { return asUsage(outlook.CheckDimensions(q.By)) },
		fields: func(q *Query) []string { return outlook.Fields(distinct(q.By)) },
		build:  buildForecast,
	}
}

func buildForecast(_ context.Context, s *Selection) (report.Document, error) {
	dimensions := distinct(s.Query.By)
	f, err := s.forecast(s.Filter, dimensions)
	if err != nil {
		return report.Document{}, err
	}
	// The totals are those of the month so far, to which the rows add up.
	s.Narrow(f.Month)
	if !s.ForPeople() {
		s.ownRemarks = f.Reservations()
	}
	return f.Document(&s.Request, dimensions)
}

// forecastBlocks returns, for a part of another report, the forecast of the month in which the selection
// ends. It covers all of that month, whenever the selection begins.
func (s *Selection) forecastBlocks() ([]report.Block, error) {
	filter := s.Filter
	filter.Since = 0
	f, err := s.forecast(filter, nil)
	if err != nil {
		return nil, err
	}
	return f.Blocks(), nil
}

func (s *Selection) forecast(filter analyze.Filter, dimensions []string) (outlook.Forecast, error) {
	at := timeOf(s.Now)
	if s.Query.Demo {
		// The sample never grows, so its last call stands in for the clock.
		at = s.Data.whole().Totals().Last
	}
	if filter.Until != 0 {
		at = min(at, filter.Until)
	}
	settings, known := s.Data.Reader.Config, time.UnixMilli(int64(at)).In(s.Zone)
	month := period.MonthOf(known)
	made, err := forecast.Make(s.Data.Ledger, filter, forecast.Options{
		Start: month.Start, At: known, By: dimensions, Budget: settings.MonthlyBudget, Fees: settings.Plans,
	})
	return outlook.Forecast{Forecast: made, Filtered: len(filter.Where) > 0 || filter.Since > timeOf(month.Start)}, asUsage(err)
}
