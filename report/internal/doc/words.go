package doc

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Unknown stands for a null where people read it.
const Unknown = "–"

// A Locale is how one reader wants times and amounts shown.
type Locale struct {
	Zone     *time.Location
	Currency Currency
}

// Words returns a cell as people read it: rounded, marked, and safe to print on one line.
func Words(c *Cell, locale Locale) string {
	if c.Wording != nil {
		var words strings.Builder
		for i := range c.Wording {
			words.WriteString(Words(&c.Wording[i], locale))
		}
		return words.String()
	}
	if c.Shown != "" {
		return Inert(c.Shown)
	}
	if !c.Valid {
		return Unknown
	}
	words := valueWords(c, locale)
	if c.LowerBound {
		words = "≥" + words
	}
	if c.Estimated {
		words = "~" + words
	}
	return words
}

func valueWords(c *Cell, locale Locale) string {
	switch c.Kind {
	case KindText, KindCode:
		return Inert(c.Text)
	case KindInteger:
		return grouped(c.Number)
	case KindQuantity, KindTokens:
		return rounded(c.Number)
	case KindMoney, KindFineMoney:
		return moneyWords(c, locale.Currency)
	case KindTime:
		return time.UnixMilli(c.Number).In(locale.Zone).Format("2006-01-02 15:04")
	case KindDuration:
		return duration(c.Number)
	case KindBool:
		return [...]string{"no", "yes"}[c.Number]
	case KindDecimal:
		return strconv.FormatFloat(c.Float, 'f', -1, 64)
	case KindShare:
		return percent(c.Float)
	case KindList, KindObject:
		members := make([]string, len(c.Fields))
		for i := range c.Fields {
			members[i] = strings.TrimSpace(Inert(c.Fields[i].Name) + " " + Words(&c.Fields[i].Value, locale))
		}
		return strings.Join(members, ", ")
	default:
		return ""
	}
}

// Active reports whether r is a control character: one that a terminal would obey, or that would
// reorder the text around it.
func Active(r rune) bool {
	if r < 0x600 {
		return unicode.IsControl(r)
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// Inert returns text as one line that can only be shown: line breaks and tabs become spaces, and
// other controls and broken UTF-8 become U+FFFD.
func Inert(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !Active(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		default:
			return unicode.ReplacementChar
		}
	}, text)
}

// InertLines is [Inert] for text of many lines. It keeps their breaks, and turns tabs into indents.
func InertLines(text string) []string {
	lines := strings.Split(strings.Trim(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Inert(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return lines
}

func grouped(n int64) string { return groupDigits(strconv.FormatInt(n, 10)) }

func groupDigits(digits string) string {
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// rounded shortens a large count to three significant digits, as in 161M.
func rounded(n int64) string {
	const units = "KMBT"
	if n > -10_000 && n < 10_000 {
		return grouped(n)
	}
	value, unit := float64(n)/1000, 0
	for ; math.Abs(value) >= 999.5 && unit < len(units)-1; unit++ {
		value /= 1000
	}
	decimals := 1
	if math.Abs(value) >= 99.95 {
		decimals = 0
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + units[unit:unit+1]
}

func duration(ms int64) string {
	const minute, hour, day = 60, 3600, 86400
	switch s := ms / 1000; {
	case s < 1:
		return fmt.Sprintf("%dms", ms)
	case s < 10:
		return fmt.Sprintf("%d.%ds", s, ms%1000/100)
	case s < minute:
		return fmt.Sprintf("%ds", s)
	case s < hour:
		return fmt.Sprintf("%dm%02ds", s/minute, s%minute)
	case s < 2*day:
		return fmt.Sprintf("%dh%02dm", s/hour, s%hour/minute)
	default:
		return fmt.Sprintf("%dd%02dh", s/day, s%day/hour)
	}
}

// percent shows 0% and 100% only for shares that are exactly that, and never rounds to them.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.005:
		return "<1%"
	case share >= 0.995 && share < 1:
		return ">99%"
	default:
		return strconv.FormatFloat(math.Round(share*100), 'f', 0, 64) + "%"
	}
}
