package query

import (
	"errors"
	"slices"
	"strconv"

	"github.com/convo/convo/cmd/internal/view"
)

// A Kind says what sort of value a parameter takes.
type Kind uint8

// The kinds. A Switch takes "true" or "false", and a List is set once for each of its values.
const (
	Text Kind = iota
	Switch
	List
)

// A Param is one named choice of a query, as text. The command line makes a flag of it, and other
// front ends an argument, so that all of them accept the same values and give the same reasons.
type Param struct {
	Name string
	// Usage is one line of help. A word in backquotes names the value.
	Usage string
	Kind  Kind
	// Global says that every command takes it, and not only the reports.
	Global bool
	// Suggestions are values to offer, as a shell does in completion.
	Suggestions []string
	// Set checks a value and puts it into a query. Its error says what is wanted instead.
	Set func(q *Query, text string) error
	// Get returns the values that Set must be given to make the parameter what it is in q.
	Get func(q *Query) []string
}

// textParam keeps its value as it is given, once check has accepted it. check may be nil.
func textParam[T ~string](name, usage string, field func(*Query) *T, check func(string) error) Param {
	return Param{
		Name: name, Usage: usage,
		Set: func(q *Query, text string) error {
			if check != nil {
				if err := check(text); err != nil {
					return err
				}
			}
			*field(q) = T(text)
			return nil
		},
		Get: func(q *Query) []string { return unlessEmpty(string(*field(q))) },
	}
}

// ChoiceParam returns a parameter that takes one of a few words, which end its help.
func ChoiceParam[T ~string](name, usage string, field func(*Query) *T, choices ...T) Param {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return textParam(name, usage+view.OneOf(words), field, func(text string) error {
		if !slices.Contains(words, text) {
			return errors.New("want " + view.OneOf(words))
		}
		return nil
	}).suggesting(words...)
}

func switchParam(name, usage string, field func(*Query) *bool) Param {
	return Param{
		Name: name, Usage: usage, Kind: Switch,
		Set: func(q *Query, text string) (err error) {
			if *field(q), err = strconv.ParseBool(text); err != nil {
				return errors.New("want true or false")
			}
			return nil
		},
		Get: func(q *Query) []string {
			if !*field(q) {
				return nil
			}
			return []string{"true"}
		},
	}
}

func listParam(name, usage string, field func(*Query) *[]string) Param {
	return Param{
		Name: name, Usage: usage, Kind: List,
		Set: func(q *Query, text string) error {
			*field(q) = appended(*field(q), text)
			return nil
		},
		Get: func(q *Query) []string { return *field(q) },
	}
}

// numberParam is nil until it is set, so that zero can be asked for.
func numberParam(name, usage string, field func(*Query) **int, parse func(string) (int, error)) Param {
	return Param{
		Name: name, Usage: usage,
		Set: func(q *Query, text string) error {
			number, err := parse(text)
			if err == nil {
				*field(q) = &number
			}
			return err
		},
		Get: func(q *Query) []string {
			if *field(q) == nil {
				return nil
			}
			return []string{strconv.Itoa(**field(q))}
		},
	}
}

func (p Param) suggesting(values ...string) Param {
	p.Suggestions = values
	return p
}

func unlessEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}
