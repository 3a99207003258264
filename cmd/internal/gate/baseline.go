package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/goccy/go-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/smallfile"
	"github.com/convo/convo/parse/transcript"
)

const (
	baselineSchema   = 1
	maxBaselineBytes = 16 << 20
)

// A Baseline is the bill of an earlier report, or why there is none.
type Baseline struct {
	// Bill is nil if the report could not be used at all. Fault then says why, and names no path.
	Bill  *Bill
	Fault string
}

// ReadBaseline reads the JSON of an earlier report.
func ReadBaseline(path string) Baseline {
	data, err := smallfile.Read(path, maxBaselineBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Baseline{Fault: "does not exist"}
	}
	if tooLarge, ok := errors.AsType[smallfile.TooLargeError](err); ok {
		return Baseline{Fault: "is " + tooLarge.Error()}
	}
	if err != nil {
		return Baseline{Fault: "cannot be read as a file"}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return Baseline{Fault: "is not text"}
	}
	return decodeBaseline(text)
}

// An envelope is what a baseline needs of a report.
type envelope struct {
	Totals *struct {
		Sessions int `json:"sessions"`
		Tokens   struct {
			Input        int64 `json:"input"`
			CacheRead    int64 `json:"cache_read"`
			CacheWrite5m int64 `json:"cache_write_5m"`
			CacheWrite1h int64 `json:"cache_write_1h"`
			Total        int64 `json:"total"`
		} `json:"tokens"`
		Cost       *transcript.Money `json:"cost_usd"`
		Unlogged   transcript.Money  `json:"unlogged_usd"`
		Unpriced   int64             `json:"unpriced_tokens"`
		Estimated  bool              `json:"estimated"`
		LowerBound bool              `json:"lower_bound"`
	} `json:"totals"`
	Warnings []struct {
		Kind string `json:"kind"`
	} `json:"warnings"`
}

func decodeBaseline(text []byte) Baseline {
	const foreign = "is not the JSON of convo check or convo stats"
	// The version comes first, as another one may give the other fields other types.
	var version struct {
		Schema int `json:"schema"`
	}
	err := json.Unmarshal(text, &version)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && len(bytes.TrimSpace(text)) > 0 {
		line := 1 + bytes.Count(text[:min(max(syntax.Offset, 0), int64(len(text)))], []byte{'\n'})
		return Baseline{Fault: fmt.Sprintf("%s: line %d is not valid JSON", foreign, line)}
	}
	if err != nil || version.Schema == 0 {
		return Baseline{Fault: foreign}
	}
	if version.Schema != baselineSchema {
		return Baseline{Fault: "has a schema that this version of convo does not read"}
	}
	var report envelope
	if json.Unmarshal(text, &report) != nil || report.Totals == nil || report.Totals.Cost == nil {
		return Baseline{Fault: foreign}
	}
	t, tokens := report.Totals, &report.Totals.Tokens
	if min(int64(t.Sessions), int64(*t.Cost), int64(t.Unlogged), t.Unpriced,
		tokens.Input, tokens.CacheRead, tokens.CacheWrite5m, tokens.CacheWrite1h, tokens.Total) < 0 {
		return Baseline{Fault: "has a negative total"}
	}
	bill := &Bill{Totals: analyze.Totals{Sessions: t.Sessions, Unlogged: t.Unlogged, Spend: analyze.Spend{
		Tokens:      transcript.Usage{Input: tokens.Input, CacheRead: tokens.CacheRead, CacheWrite5m: tokens.CacheWrite5m, CacheWrite1h: tokens.CacheWrite1h},
		TotalTokens: tokens.Total, UnpricedTokens: t.Unpriced, Cost: *t.Cost, Priced: *t.Cost > 0 || t.Unpriced == 0,
		Estimated: t.Estimated, LowerBound: t.LowerBound,
	}}}
	for _, w := range report.Warnings {
		bill.Warnings = append(bill.Warnings, w.Kind)
	}
	return Baseline{Bill: bill}
}

// fault says why a metric cannot be set against the baseline. It is partial if some of the metric is known.
func (b Baseline) fault(metric Metric) (fault string, partial bool) {
	switch {
	case b.Bill == nil:
		return b.Fault, false
	case b.Bill.unused(metric):
		return "holds no usage", false
	case metric == Cost && b.Bill.UnpricedTokens > 0:
		return "has unpriced tokens", b.Bill.Total(Cost) != nil
	case b.Bill.LowerBound:
		return "is a lower bound", true
	default:
		return "", false
	}
}
