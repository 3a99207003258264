package sheet

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// An object is a JSON object whose values are decoded once its shape is known.
type object map[string]json.RawMessage

// readJSON tells the shapes apart by their keys.
func (d *Document) readJSON() (Sheet, error) {
	if bytes.HasPrefix(bytes.TrimSpace(d.text), []byte("[")) {
		var providers []genaiProvider
		if err := d.decodeJSON(&providers); err != nil {
			return nil, err
		}
		return d.readGenai(providers)
	}
	var top object
	if err := d.decodeJSON(&top); err != nil {
		return nil, err
	}
	delete(top, "_meta")
	switch {
	case top["rows"] != nil && top["schema"] != nil:
		return d.readListing()
	case top["prices"] != nil && len(top) == 1:
		var file struct{ Prices object }
		if err := d.decodeJSON(&file); err != nil {
			return nil, err
		}
		return d.readOwn(file.Prices)
	case d.mentions("input_mtok"):
		return d.readGenaiMap(top)
	case d.mentions("input_cost_per_token"):
		return d.readLiteLLM(top)
	case d.mentions("cost"):
		return d.readPi(top)
	}
	return d.readOwn(top)
}

func (d *Document) mentions(key string) bool { return bytes.Contains(d.text, []byte(`"`+key+`"`)) }

func (d *Document) readOwn(models object) (Sheet, error) {
	s := Sheet{}
	for _, id := range slices.Sorted(maps.Keys(models)) {
		var m Model
		decoder := json.NewDecoder(bytes.NewReader(models[id]))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&m); err != nil {
			return nil, d.blameJSON(id, err)
		}
		s[id] = m
	}
	return s, nil
}

func (d *Document) blameJSON(id string, err error) error {
	// The decoder has no type for this error.
	if _, quoted, found := strings.Cut(err.Error(), "unknown field "); found {
		key, _ := strconv.Unquote(quoted)
		return d.errorAt(d.lineOf([]string{id, key}), unknownKey(key))
	}
	return d.Blame(id, errNotRates)
}

var errNotRates = errors.New("expected an object whose rates are plain numbers and whose dates are as 2026-07-30")

// A listedRow is a row of `convo prices --json`.
type listedRow struct {
	Card
	Terms
	Model    string  `json:"model"`
	PricedAs string  `json:"priced_as"`
	Source   string  `json:"source"`
	Discount float64 `json:"discount"`
}

// readListing undoes the discount in each row, which would otherwise be applied twice.
func (d *Document) readListing() (Sheet, error) {
	var listing struct{ Rows []json.RawMessage }
	if err := d.decodeJSON(&listing); err != nil {
		return nil, err
	}
	s := Sheet{}
	for _, text := range listing.Rows {
		var row listedRow
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&row); err != nil {
			return nil, d.blameJSON(row.Model, err)
		}
		if row.Discount < 0 || row.Discount >= 1 {
			return nil, d.Blame(row.Model, faultf("discount", "is %v, not a fraction from 0 to below 1", row.Discount))
		}
		for _, rate := range row.rates() {
			*rate = scaled(*rate, 1/(1-row.Discount))
		}
		row.Search = scaled(row.Search, 1/(1-row.Discount))
		m := s[row.Model]
		s[row.Model] = Model{Cards: append(m.Cards, row.Card), Terms: row.over(m.Terms)}
	}
	return s, nil
}
