// Package config finds and reads the user's optional settings, and the prices that they imply.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/convo/convo/cmd/internal/smallfile"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const maxConfigBytes = 1 << 20

// A Config holds the user's settings. Without a config.toml they are the defaults.
type Config struct {
	// Path is where config.toml is or would be, and DataDir the folder for the history and
	// downloaded prices. They are empty for a user without a home.
	Path, DataDir string
	// Roots are further files and folders to read, those of the accounts included, as absolute paths.
	Roots []string
	// ProjectAliases map a project's name to the one to report.
	ProjectAliases map[string]string
	// Tickets finds the ticket in the name of a branch. It is nil unless the user gave a pattern.
	Tickets *regexp.Regexp
	// NoExcerpts is true if the history must store no transcript text.
	NoExcerpts bool
	Guard      Guard
	// Currency is the one in which people read amounts.
	Currency report.Currency
	// MonthlyBudget is 0 unless one is set. Plans has the monthly fee for each agent. Both are in dollars.
	MonthlyBudget transcript.Money
	Plans         map[string]transcript.Money

	text         []byte
	accounts     []accountFolder
	modelAliases map[string]string
	discount     float64
}

// settings is the shape of config.toml, but for its prices, which package price reads.
type settings struct {
	Roots          []string          `toml:"roots"`
	Discount       discount          `toml:"discount"`
	ModelAliases   map[string]string `toml:"model_aliases"`
	ProjectAliases map[string]string `toml:"project_aliases"`
	Tickets        ticketSettings    `toml:"tickets"`

	Accounts map[string][]string `toml:"accounts"`
	History  struct {
		Excerpts bool `toml:"excerpts"`
	} `toml:"history"`
	Guard guardSettings `toml:"guard"`
	moneySettings
}

// A discount is a struct, because the decoder then calls UnmarshalText for 0.15 as well as for "15%".
type discount struct{ fraction float64 }

// UnmarshalText reads a fraction, or a percentage with its sign.
func (d *discount) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(string(text), "%")
	fraction, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		fraction /= 100
	}
	if err != nil || !(fraction >= 0 && fraction < 1) {
		// Only with this kind of error does the decoder give the line of a number.
		return unstable.NewParserError(text, `discount is %q; for 15%% off write 0.15 or "15%%"`, text)
	}
	d.fraction = fraction
	return nil
}

// Load reads the user's config.toml, if there is one.
func Load(sys System) (*Config, error) {
	c := &Config{Path: sys.ConfigFile(), DataDir: sys.DataDir(), Guard: Guard{WarnAbove: defaultWarnAbove}}
	data, err := readOptional(c.Path, maxConfigBytes)
	if data == nil {
		return c, err
	}
	if c.text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	var s settings
	s.History.Excerpts, s.Guard.WarnAbove.amount = true, defaultWarnAbove
	if err := c.explain(toml.NewDecoder(bytes.NewReader(c.text)).DisallowUnknownFields().Decode(&s)); err != nil {
		return nil, err
	}
	c.ProjectAliases, c.NoExcerpts = s.ProjectAliases, !s.History.Excerpts
	c.modelAliases, c.discount = s.ModelAliases, s.Discount.fraction
	c.Tickets = s.Tickets.Pattern.compiled
	c.Guard = s.Guard.values()
	if err := c.readMoney(&s.moneySettings); err != nil {
		return nil, err
	}
	for _, root := range s.Roots {
		if root == "" {
			return nil, fmt.Errorf("%s: roots holds an empty path", c.Path)
		}
		c.Roots = append(c.Roots, c.absolute(root, sys.Home))
	}
	if err := c.readAccounts(s.Accounts, sys.Home); err != nil {
		return nil, err
	}
	return c, nil
}

// MissingRoots returns the roots that do not exist, such as a mistyped one or an unmounted disk.
func (c *Config) MissingRoots() []string {
	return slices.DeleteFunc(slices.Clone(c.Roots), func(root string) bool {
		_, err := os.Stat(root)
		return !isAbsent(err)
	})
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// readOptional returns no data and no error for a file that does not exist.
func readOptional(path string, limit int64) ([]byte, error) {
	data, err := smallfile.Read(path, limit)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// absolute expands a leading ~, and takes a relative path from the folder of config.toml.
func (c *Config) absolute(path, home string) string {
	if rest, found := strings.CutPrefix(path, "~"); found && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(c.Path), path)
}

// explain gives a decoding error its file and line.
func (c *Config) explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			if line, _ := e.Position(); e.Key()[0] != "prices" {
				return fmt.Errorf("%s:%d: unknown key %q; the settings are roots, accounts, discount, prices, model_aliases, project_aliases, "+
					"currency.code, currency.per_usd, budget.monthly, plans, "+
					"history.excerpts, tickets.pattern, guard.warn_above, guard.session_budget and guard.daily_budget",
					c.Path, line, strings.Join(e.Key(), "."))
			}
		}
		return nil
	}
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	e, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", c.Path, cause)
	}
	if strings.HasPrefix(cause, "cannot ") && len(e.Key()) > 0 {
		cause = fmt.Sprintf("%q has the wrong kind of value; %s", strings.Join(e.Key(), "."), example(e.Key()[0]))
	}
	line, _ := e.Position()
	return fmt.Errorf("%s:%d: %s", c.Path, line, cause)
}

func example(key string) string {
	switch key {
	case "roots":
		return `write roots = ["PATH"]`
	case "accounts":
		return `write work = ["~/.claude-work"] under [accounts]`
	case "discount":
		return "write discount = 0.15"
	case "history":
		return "write excerpts = false under [history]"
	case "guard":
		return "write dollars, such as daily_budget = 50, under [guard]"
	case "currency":
		return `write code = "EUR" and per_usd = 0.92 under [currency]`
	case "budget":
		return "write monthly = 500 under [budget]"
	case "plans":
		return "write an agent and its monthly fee, such as claude = 200, under [plans]"
	}
	return `write "NAME" = "OTHER NAME" under [` + key + "], with both in quotes"
}
