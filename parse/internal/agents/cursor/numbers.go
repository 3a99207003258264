package cursor

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const digits = "0123456789"

// A numberReader reads the numbers of one file, in whichever way a spreadsheet has spelt them.
type numberReader struct {
	// whole matches a count, with or without marks between its groups of digits and zeros after a decimal mark.
	whole *regexp.Regexp
	// doubtful matches an amount such as 1.234, whose mark may be either kind.
	doubtful *regexp.Regexp
	// decimalMarks holds each mark that some cost in the file clearly has as its decimal mark.
	decimalMarks map[byte]bool
}

func newNumberReader(rows []row) *numberReader {
	n := &numberReader{
		whole:        regexp.MustCompile(`^(?:([1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:\.\d{3})+))|(\d+))(?:[.,]0+)?$`),
		doubtful:     regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`),
		decimalMarks: map[byte]bool{},
	}
	for i := range rows {
		amount := bareAmount(rows[i].cells[columnCost])
		if at := strings.LastIndexAny(amount, ".,"); at >= 0 && strings.ContainsAny(amount, digits) && !n.doubtful.MatchString(amount) {
			n.decimalMarks[amount[at]] = true
		}
	}
	return n
}

// without returns a text less each of some characters.
func without(text, characters string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(characters, r) {
			return -1
		}
		return r
	}, text)
}

// spacers only ever stand between groups of digits. The last is a no-break space in another encoding.
const spacers = " '’\ufffd"

func bareAmount(cell string) string {
	return without(strings.TrimSuffix(strings.TrimPrefix(cell, "USD"), "USD"), spacers+"US$")
}

// count reads a number of tokens. As that is whole, the mark in 1.234 can only be between thousands.
func (n *numberReader) count(r *row, c column) (int64, error) {
	cell := without(r.cells[c], spacers)
	if cell == "" || cell == "-" {
		return 0, nil
	}
	if mantissa, exponent, scientific := strings.Cut(strings.ToUpper(cell), "E+"); scientific {
		power, err := strconv.Atoi(exponent)
		all := without(mantissa, ".,")
		if err != nil || power < 0 || power >= len(all) || strings.Trim(all[power+1:], "0") != "" {
			return 0, fmt.Errorf("%s has lost digits to scientific notation; format it as a plain number, or export it again", c)
		}
		cell = all[:power+1]
	}
	parts := n.whole.FindStringSubmatch(cell)
	if parts == nil {
		return 0, fmt.Errorf("%s is not a whole number of tokens, 0 or more", c)
	}
	// A count that overflows comes back as the largest number, which the check of the usage refuses.
	count, _ := strconv.ParseInt(without(parts[1]+parts[2], ".,"), 10, 64)
	return count, nil
}

var (
	errBadCost      = errors.New("Cost is not an amount of dollars, so the row counts without it") //nolint:staticcheck // It begins with a column's name.
	errDoubtfulCost = errors.New("a Cost such as 1.234 or 1,234 is ambiguous, as no other shows the decimal mark, so the row counts without it; save costs with two decimals")
)

// cost reads an amount of dollars. A word, such as "Included", is none.
func (n *numberReader) cost(cell string) (transcript.Money, error) {
	if !strings.ContainsAny(cell, digits) {
		return 0, nil
	}
	amount := bareAmount(cell)
	if at := strings.LastIndexAny(amount, ".,"); at >= 0 {
		point := "."
		if n.doubtful.MatchString(amount) {
			if len(n.decimalMarks) != 1 {
				return 0, errDoubtfulCost
			}
			if !n.decimalMarks[amount[at]] {
				point = ""
			}
		}
		amount = without(amount[:at], ".,") + point + amount[at+1:]
	}
	dollars, err := strconv.ParseFloat(amount, 64)
	if err != nil || dollars < 0 {
		return 0, errBadCost
	}
	return format.Dollars(dollars), nil
}
