package report

import (
	"math"
	"strings"

	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report/internal/doc"
)

// A Cell is one typed value, which programs read exactly and people read rounded.
// The zero Cell is null.
type Cell struct{ value doc.Cell }

// A Field is a named value of an object or a document.
type Field struct {
	Name  string
	Value Cell
}

// Text returns a cell of text, which may come from a transcript: every format escapes it, so it
// cannot act as markup or a control sequence. The empty string is null.
func Text(text string) Cell { return Cell{doc.Cell{Valid: text != "", Text: text}} }

// Phrase returns text with one of the cells in place of each %s of a pattern. It is the way to put an
// amount into a sentence: people then read it in their currency, and programs in dollars.
func Phrase(pattern string, cells ...Cell) Cell {
	phrase := Blank()
	for i, words := range strings.SplitN(pattern, "%s", len(cells)+1) {
		if i > 0 {
			phrase.value.Wording = append(phrase.value.Wording, cells[i-1].value)
		}
		phrase.value.Wording = append(phrase.value.Wording, doc.Cell{Valid: true, Text: words})
	}
	phrase.value.Text = phrase.String()
	return phrase
}

// Blank returns empty text that is not null.
func Blank() Cell { return Cell{doc.Cell{Valid: true}} }

// Code returns text to be pasted, such as a command. It is never shortened or broken.
func Code(text string) Cell { return Cell{doc.Cell{Kind: doc.KindCode, Valid: text != "", Text: text}} }

// Int returns a whole number, which people read in full: 1,092.
func Int[N ~int | ~int32 | ~int64](n N) Cell { return number(doc.KindInteger, int64(n)) }

// Quantity returns a whole number that people read rounded: 161M.
func Quantity[N ~int | ~int32 | ~int64](n N) Cell { return number(doc.KindQuantity, int64(n)) }

// Money returns an amount, which people read to the cent.
func Money(amount transcript.Money) Cell { return number(doc.KindMoney, int64(amount)) }

// FineMoney returns an amount, which people read to a hundredth of a cent.
func FineMoney(amount transcript.Money) Cell { return number(doc.KindFineMoney, int64(amount)) }

// Time returns a moment, which is written in [Options.Zone]. The zero time is null.
func Time(at transcript.Time) Cell { return number(doc.KindTime, int64(at)).If(at != 0) }

// Millis returns a length of time, which programs read in milliseconds.
func Millis(ms int64) Cell { return number(doc.KindDuration, ms) }

// Elapsed is [Millis] for a length that may be unknown.
func Elapsed(length transcript.Elapsed) Cell {
	ms, known := length.Millis()
	return Millis(ms).If(known)
}

// Bool returns a boolean, which people read as yes or no.
func Bool(yes bool) Cell {
	if yes {
		return number(doc.KindBool, 1)
	}
	return number(doc.KindBool, 0)
}

// Decimal returns a number with a fraction. It is null unless it is finite.
func Decimal(value float64) Cell { return fraction(doc.KindDecimal, value) }

// Share returns a fraction of one, which people read as a percentage. It is null unless it is finite.
func Share(share float64) Cell { return fraction(doc.KindShare, share) }

// Bar returns a bar that fills a share of its column. Only a terminal or a page shows it.
func Bar(share float64) Cell { return fraction(doc.KindBar, share) }

// Tokens returns an object of token counts, of which people read the total. The total is more than
// the sum of the kinds if a source logged some tokens without their kind.
func Tokens(usage transcript.Usage, total int64) Cell {
	return Cell{doc.Cell{Kind: doc.KindTokens, Valid: true, Usage: &usage, Number: total}}
}

// TokenSum is [Tokens] for a total whose kinds are unknown. Programs get null for each of them.
func TokenSum(total int64) Cell {
	return Cell{doc.Cell{Kind: doc.KindTokens, Valid: true, Number: total}}
}

// TokenKeys returns the keys of a [Tokens] cell, for [Column.Keys].
func TokenKeys() []string {
	keys := doc.TokenKeys()
	return keys[:]
}

// List returns a list with a cell for each item. It is never null.
func List[T any](items []T, cell func(T) Cell) Cell {
	members := make([]doc.Field, len(items))
	for i, item := range items {
		members[i].Value = cell(item).value
	}
	return Cell{doc.Cell{Kind: doc.KindList, Valid: true, Fields: members}}
}

// Object returns an object that keeps its fields in order.
func Object(fields ...Field) Cell {
	return Cell{doc.Cell{Kind: doc.KindObject, Valid: true, Fields: docFields(fields)}}
}

// If returns the cell if known is true, and otherwise a null of the same type.
func (c Cell) If(known bool) Cell {
	if !known {
		return Cell{doc.Cell{Kind: c.value.Kind}}
	}
	return c
}

// Shown returns a cell that people read as text, such as the start of an id. Programs read the value.
func (c Cell) Shown(text string) Cell {
	c.value.Shown, c.value.Wording = text, nil
	return c
}

// ShownAs is [Cell.Shown] for words that hold an amount, such as a [Phrase].
func (c Cell) ShownAs(words Cell) Cell {
	c.value.Shown, c.value.Wording = words.String(), []doc.Cell{words.value}
	return c
}

// WithDollars returns an amount that people read in dollars as well as in their currency: €4.60 ($5.00).
// It is for a limit that they gave in dollars, and for what is measured against one.
func (c Cell) WithDollars() Cell {
	c.value.WithDollars = true
	return c
}

// Linked returns a cell that leads, on a page, to the [Subpage] with an anchor. An empty anchor leads nowhere.
func (c Cell) Linked(anchor string) Cell {
	c.value.Link = anchor
	return c
}

// Marked returns a cell that people read with ~ if it is an estimate, and ≥ if it is a lower bound.
func (c Cell) Marked(estimated, lowerBound bool) Cell {
	c.value.Estimated, c.value.LowerBound = estimated, lowerBound
	return c
}

// Tone is how a cell stands out in a terminal that has colour.
type Tone uint8

// The tones. Markdown sets Strong in bold.
const (
	Plain   = Tone(doc.Plain)
	Strong  = Tone(doc.Strong)
	Faint   = Tone(doc.Faint)
	Accent  = Tone(doc.Accent)
	Good    = Tone(doc.Good)
	Caution = Tone(doc.Caution)
	Bad     = Tone(doc.Bad)
)

// In returns the cell in a tone.
func (c Cell) In(tone Tone) Cell {
	c.value.Tone = doc.Tone(min(tone, Bad))
	return c
}

// String returns the cell as people read it, safe to print on one line of a terminal. A time is in UTC,
// and an amount in dollars: to follow the reader's currency, use [Phrase] or [Currency.Words].
func (c Cell) String() string { return Currency{}.Words(c) }

func number(kind doc.Kind, n int64) Cell { return Cell{doc.Cell{Kind: kind, Valid: true, Number: n}} }

func fraction(kind doc.Kind, value float64) Cell {
	return Cell{doc.Cell{Kind: kind, Valid: true, Float: value}}.If(!math.IsNaN(value) && !math.IsInf(value, 0))
}

func docFields(fields []Field) []doc.Field {
	converted := make([]doc.Field, len(fields))
	for i := range fields {
		converted[i] = doc.Field{Name: fields[i].Name, Value: fields[i].Value.value}
	}
	return converted
}
