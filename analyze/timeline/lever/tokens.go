package lever

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// mostTokens is beyond any context window.
const mostTokens = 100_000_000

// parseTokens reads a count such as 120000, 120,000, 120k or 1.5m.
func parseTokens(text string, least int64, example string) (int64, error) {
	digits, unit := strings.ToLower(strings.NewReplacer(",", "", "_", "").Replace(text)), 1.0
	if rest, found := strings.CutSuffix(digits, "k"); found {
		digits, unit = rest, 1e3
	} else if rest, found := strings.CutSuffix(digits, "m"); found {
		digits, unit = rest, 1e6
	}
	count, err := strconv.ParseFloat(digits, 64)
	// A comma that does not set off thousands may be a decimal mark.
	_, afterComma, hasComma := strings.Cut(strings.TrimRight(text, "kKmM"), ",")
	if count *= unit; err != nil || hasComma && len(afterComma)%4 != 3 || !(count >= float64(least) && count <= mostTokens) {
		return 0, fmt.Errorf("want a number of tokens from %s to %s, such as %s", formatTokens(least), formatTokens(mostTokens), example)
	}
	return int64(math.Round(count)), nil
}

func formatTokens(count int64) string {
	switch {
	case count%1_000_000 == 0:
		return strconv.FormatInt(count/1_000_000, 10) + "m"
	case count%1000 == 0:
		return strconv.FormatInt(count/1000, 10) + "k"
	}
	return strconv.FormatInt(count, 10)
}
