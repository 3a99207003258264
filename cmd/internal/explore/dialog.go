package explore

import (
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// A dialog covers the page to ask for one answer, which is typed or picked from a list.
type dialog struct {
	title   string
	notes   []string
	choices []choice
	// accept acts on the answer. If it fails, the dialog stays open and says why. It is nil for a
	// dialog that only tells something, which any key closes.
	accept func(answer string) error

	typed   string
	cursor  int
	failure string
}

// A choice is one answer that is offered, and the words that describe it.
type choice struct{ answer, name, about string }

// offered returns the choices whose names hold what has been typed, with those that begin so first.
func (d *dialog) offered() []choice {
	var first, others []choice
	for _, c := range d.choices {
		switch at := strings.Index(strings.ToLower(c.name), strings.ToLower(d.typed)); {
		case at == 0:
			first = append(first, c)
		case at > 0:
			others = append(others, c)
		}
	}
	return slices.Concat(first, others)
}

// press takes a key, and reports whether the dialog is done.
func (d *dialog) press(key tea.KeyPressMsg) (done bool) {
	if d.accept == nil {
		return true
	}
	switch key.String() {
	case "esc":
		return true
	case "enter":
		return d.submit()
	case "up", "shift+tab":
		d.cursor = max(0, d.cursor-1)
	case "down", "tab":
		d.cursor = max(0, min(d.cursor+1, len(d.offered())-1))
	case "backspace":
		_, size := utf8.DecodeLastRuneInString(d.typed)
		d.retype(d.typed[:len(d.typed)-size])
	case "ctrl+u":
		d.retype("")
	default:
		d.write(key.Text)
	}
	return false
}

func (d *dialog) write(text string) {
	if text != "" {
		d.retype(d.typed + inert(text))
	}
}

func (d *dialog) retype(text string) { d.typed, d.cursor, d.failure = text, 0, "" }

// submit accepts the selected choice or, where none fits, the text as it was typed.
func (d *dialog) submit() (done bool) {
	answer := strings.TrimSpace(d.typed)
	if offered := d.offered(); len(offered) > 0 {
		answer = offered[d.cursor].answer
	}
	if answer == "" {
		return true
	}
	err := d.accept(answer)
	if err != nil {
		d.failure = err.Error()
	}
	return err == nil
}
