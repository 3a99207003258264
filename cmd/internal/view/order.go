package view

import (
	"slices"
	"strings"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/report"
)

// An Order says which rows come first, and how many are kept.
type Order struct {
	// Sort is a field or a short name for one, perhaps with :asc or :desc. Empty keeps the report's own order.
	Sort    string
	Reverse bool
	// Top is the number of rows to keep, or 0 for all. Nil leaves that to the format.
	Top *int
}

// fieldsFor lists the fields that a short name may stand for, the likeliest first.
func fieldsFor(shortName string) []string {
	return map[string][]string{
		"cost":     {"cost_usd", "carry_usd", "extra_usd"},
		"tokens":   {"result_tokens", "carried_tokens", "rewritten_tokens", "tokens_before"},
		"time":     {"start", "hour", "day", "week", "month", "block"},
		"date":     {"time", "start", "hour", "day", "week", "month", "block"},
		"duration": {"duration_ms", "active_ms", "total_ms"},
		"size":     {"result_tokens", "bytes"},
	}[shortName]
}

// Arrange returns all the rows, in the order asked for.
func (o *Order) Arrange(table report.Table) (report.Table, error) {
	if o.Sort == "" {
		if o.Reverse {
			return table.Reverse(), nil
		}
		return table, nil
	}
	name, direction := o.direction()
	field, err := o.field(name, table.Fields())
	if err != nil {
		return table, err
	}
	return table.Sort(field, direction), nil
}

// Check fails if the order sorts by something that is not among a report's fields.
func (o *Order) Check(fields []string) error {
	name, _ := o.direction()
	_, err := o.field(name, fields)
	return err
}

// field returns the one of the fields that name stands for.
func (o *Order) field(name string, fields []string) (string, error) {
	candidates := slices.Concat([]string{name}, fieldsFor(name), []string{name + "_usd", name + "_ms", name + "_tokens", "tokens." + name})
	for _, field := range candidates {
		if slices.Contains(fields, field) {
			return field, nil
		}
	}
	return "", exit.Usagef("invalid argument %q for \"--sort\" flag: want %s, with :asc or :desc if you like; _usd and _ms may be left off",
		o.Sort, OneOf(fields))
}

// FieldsOf returns the names that rows with these columns can be sorted by.
func FieldsOf[R any](columns []report.Column[R]) []string {
	return report.TableOf(columns, nil).Fields()
}

func (o *Order) direction() (field string, direction report.Direction) {
	ascending, descending, natural := report.Ascending, report.Descending, report.Natural
	if o.Reverse {
		ascending, descending, natural = descending, ascending, report.Reversed
	}
	if field, found := strings.CutSuffix(o.Sort, ":asc"); found {
		return field, ascending
	}
	if field, found := strings.CutSuffix(o.Sort, ":desc"); found {
		return field, descending
	}
	return o.Sort, natural
}

// Cut keeps the rows that --top asks for or, without it, the first usual ones. A usual of 0 keeps all.
func (o *Order) Cut(table report.Table, usual int) report.Table {
	if o.Top != nil {
		usual = *o.Top
	}
	if usual == 0 {
		return table
	}
	return table.Top(usual)
}
