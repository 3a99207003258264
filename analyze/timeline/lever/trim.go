package lever

import (
	"errors"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

const flagTrim = "trim"

// Trim keeps a percentage of an instruction file.
type Trim struct {
	File    string
	Percent float64
}

func parseTrim(text string) (Change, error) {
	at := strings.LastIndexByte(text, '=')
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text[at+1:], "%"), 64)
	if at <= 0 || err != nil || !(percent >= 0 && percent <= 100) {
		return nil, errors.New("want a file and the percentage of it to keep, from 0 to 100, such as CLAUDE.md=50")
	}
	return Trim{text[:at], percent}, nil
}

// Flag implements [Change].
func (Trim) Flag() string      { return flagTrim }
func (t Trim) value() string   { return t.File + "=" + strconv.FormatFloat(t.Percent, 'f', -1, 64) }
func (t Trim) subject() string { return t.File }

// Trims reports whether an account is the file's. A label that is a path also goes by its last elements.
func (t Trim) Trims(a timeline.Account) bool {
	return a.Part == transcript.PartInstructions && (a.Label == t.File || strings.HasSuffix(a.Label, "/"+t.File))
}

func (t Trim) policy(c *Conversation) timeline.Policy {
	return c.removing(proseShare*(1-t.Percent/100), t.Trims)
}
