package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/cmd/internal/config"
	"github.com/convo/convo/report"
)

const (
	publishedPrices = "https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json"
	// The published list is under 1 MiB.
	maxDownloadBytes = 16 << 20
	maxDownloadTime  = 30 * time.Second
)

func (a *app) pricesUpdateCommand() *cobra.Command {
	var source string
	c := &cobra.Command{
		Use: "update", Short: "Fetch newer prices",
		Long: `Fetches the prices that genai-prices publishes, and lays them over the built-in
ones in later runs. No model or multiplier is removed, and a bad download changes
nothing. This is the only command that uses the network.`,
		Example: `  convo prices update
  convo prices update --url https://example.com/prices.json`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return a.updatePrices(c.Context(), source) },
	}
	c.Flags().StringVar(&source, "url", publishedPrices, "fetch the list at `URL`")
	a.formatFlags(c)
	return c
}

func (a *app) updatePrices(ctx context.Context, source string) error {
	address, err := url.Parse(source)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return usageErrorf("--url wants an address that starts with https:// or http://; for a file on disk, use --prices")
	}
	settings, err := config.Load(a.system())
	if err != nil {
		return err
	}
	data, err := downloadPrices(ctx, source)
	if err != nil {
		return fmt.Errorf("the prices are unchanged: cannot fetch %s: %w", address.Redacted(), err)
	}
	models, err := settings.StorePrices(price.File{Name: address.Redacted(), Data: data}, a.now())
	if err != nil {
		return fmt.Errorf("the prices are unchanged: %w", err)
	}
	path := settings.UpdateFile()
	table := report.TableOf([]report.Column[int]{
		{Name: "url", Cell: func(*int) report.Cell { return report.Text(address.Redacted()) }},
		{Name: "models", Cell: func(n *int) report.Cell { return report.Int(*n) }},
		{Name: "path", Cell: func(*int) report.Cell { return report.Text(path) }},
	}, []int{models})
	return a.write(report.Document{
		Fields: []report.Field{
			{Name: "totals", Value: report.Object(report.Field{Name: "models", Value: report.Int(models)})},
			{Name: "rows", Value: table.Cell()},
			{Name: "warnings", Value: report.List(nil, unpricedWarning)},
		},
		Rows: table,
		Body: []report.Block{report.Line(report.Text("Prices updated. Models listed: "), report.Int(models), report.Text(". Stored in "), report.Code(path))},
	})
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
