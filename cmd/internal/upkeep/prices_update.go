package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/cmd/internal/config"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

const (
	// PublishedPrices is where prices are fetched from, unless the user names another address.
	PublishedPrices = "https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json"
	// The published list is under 1 MiB.
	maxDownloadBytes = 16 << 20
	maxDownloadTime  = 30 * time.Second
)

// UpdatePrices fetches the list of prices at source, and keeps it for later runs.
func UpdatePrices(ctx context.Context, con *console.Console, q query.Query, source string) error {
	address, err := url.Parse(source)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return exit.Usagef("--url wants an address that starts with https:// or http://; for a file on disk, use --prices")
	}
	zone, err := con.Runner.Zone(q.Source)
	if err != nil {
		return err
	}
	// The prices in use are not read, so that an update can replace a damaged earlier one.
	settings, err := config.Load(con.Runner.System)
	if err != nil {
		return err
	}
	data, err := downloadPrices(ctx, source)
	if err != nil {
		return fmt.Errorf("the prices are unchanged: cannot fetch %s: %w", address.Redacted(), err)
	}
	models, err := settings.StorePrices(price.File{Name: address.Redacted(), Data: data}, con.Now().In(zone))
	if err != nil {
		return fmt.Errorf("the prices are unchanged: %w", err)
	}
	path := settings.UpdateFile()
	table := report.TableOf([]report.Column[int]{
		{Name: "url", Cell: func(*int) report.Cell { return report.Text(address.Redacted()) }},
		{Name: "models", Cell: func(n *int) report.Cell { return report.Int(*n) }},
		{Name: "path", Cell: func(*int) report.Cell { return report.Text(path) }},
	}, []int{models})
	style := q.PlainStyle()
	style.Currency = settings.Currency
	return con.Write(report.Document{
		InDollars: true,
		Fields: []report.Field{
			{Name: "totals", Value: report.Object(report.Field{Name: "models", Value: report.Int(models)})},
			{Name: "rows", Value: table.Cell()},
			{Name: "warnings", Value: report.List(nil, unpricedWarning)},
		},
		Rows: table,
		Body: []report.Block{report.Line(report.Text("Prices updated. Models listed: "), report.Int(models), report.Text(". Stored in "), report.Code(path))},
	}, style)
}

func downloadPrices(ctx context.Context, source string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: maxDownloadTime}).Do(request)
	if err != nil {
		// The wrapper only repeats the address.
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxDownloadBytes+1))
	if len(data) > maxDownloadBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxDownloadBytes>>20)
	}
	return data, err
}
