package cmd

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view"
)

// A checkedValue is a flag whose value is checked as it is given, so that a wrong one is wrong usage.
type checkedValue struct {
	text string
	set  func(text string) error
}

func (v *checkedValue) String() string { return v.text }

func (v *checkedValue) Type() string { return "string" }

func (v *checkedValue) Set(text string) error {
	v.text = text
	return v.set(text)
}

// dateValue checks a date's form. What it means waits for the zone, which may be given after it.
func dateValue(into *string) *checkedValue {
	return &checkedValue{set: func(text string) error {
		*into = text
		_, err := period.Parse(text, time.Time{})
		return err
	}}
}

// choiceFlag adds a flag that takes one of a few words, which end its help and complete it.
func choiceFlag[T ~string](c *cobra.Command, into *T, name, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	list := view.OneOf(words)
	c.Flags().Var(&checkedValue{set: func(text string) error {
		if !slices.Contains(words, text) {
			return errors.New("want " + list)
		}
		*into = T(text)
		return nil
	}}, name, usage+list)
	complete(c, name, words...)
}

// namesUpTo lists the names of an enumeration's values.
func namesUpTo[T interface {
	~uint8
	String() string
}](last T) []string {
	var names []string
	for value := T(0); value <= last; value++ {
		names = append(names, value.String())
	}
	return names
}
