package config

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/cmd/internal/atomicfile"
	"github.com/convo/convo/cmd/internal/smallfile"
)

// maxPriceFileBytes is several times the size of the largest published list.
const maxPriceFileBytes = 16 << 20

// UpdateFile returns where downloaded prices are kept, or "" if there is no data folder.
func (c *Config) UpdateFile() string { return under(c.DataDir, "prices.toml") }

// Prices returns the embedded table with the downloaded update, config.toml and the files of
// --prices laid over it, in that order. An empty file name is skipped.
func (c *Config) Prices(files ...string) (*price.Table, error) {
	update, err := readOptional(c.UpdateFile(), maxPriceFileBytes)
	// A data folder that cannot be entered stops no report. The history warns of it.
	if _, unreachable := os.Lstat(c.UpdateFile()); err != nil && unreachable == nil {
		return nil, fmt.Errorf("cannot read the downloaded prices: %w", err)
	}
	options := price.Options{
		Update:   price.File{Name: c.UpdateFile(), Data: update},
		Config:   price.File{Name: c.Path, Data: c.text},
		Aliases:  c.modelAliases,
		Discount: c.discount,
	}
	for _, name := range files {
		if name == "" {
			continue
		}
		data, err := smallfile.Read(name, maxPriceFileBytes)
		if err != nil {
			return nil, fmt.Errorf("cannot read the price file: %w", err)
		}
		options.Overrides = append(options.Overrides, price.File{Name: name, Data: data})
	}
	return price.Load(options)
}

// StorePrices checks a downloaded list and keeps it for later runs, and returns how many models it
// prices. If it fails, nothing has changed.
func (c *Config) StorePrices(download price.File, now time.Time) (int, error) {
	if c.DataDir == "" {
		return 0, errors.New("there is no home folder to keep prices in; set CONVO_DATA_DIR")
	}
	// An earlier update that cannot be read is replaced.
	previous, _ := readOptional(c.UpdateFile(), maxPriceFileBytes)
	stored, models, err := price.Update(download, previous, now)
	if err != nil {
		return 0, err
	}
	if err := os.MkdirAll(c.DataDir, 0o700); err != nil {
		return 0, err
	}
	return models, atomicfile.Write(c.UpdateFile(), 0o600, atomicfile.Bytes(stored))
}
