// Package search finds text in the messages of a transcript, in any letter case.
//
// It matches only what is left once credentials are masked. So neither a snippet nor the mere fact
// that something matched can give one away.
package search

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Pattern is what is looked for. It may be used by several goroutines at once.
type Pattern struct {
	// Either text or expression is set.
	text       *literal
	expression *regexp.Regexp
	// clues are texts of which every match holds one. Looking for them is far quicker than masking
	// a message or trying an expression on it. Without any, every message may match.
	clues []*literal
}

// Compile returns the pattern of a text, which is a regular expression if isExpression says so.
func Compile(text string, isExpression bool) (*Pattern, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("it is empty")
	case !utf8.ValidString(text):
		return nil, errors.New("it is not valid UTF-8")
	case !isExpression:
		return &Pattern{text: newLiteral(text), clues: literals(clueOf(text))}, nil
	}
	// Parsing it first keeps the flag that is added below out of any message.
	tree, err := syntax.Parse(text, syntax.Perl|syntax.FoldCase)
	if fault, isSyntax := errors.AsType[*syntax.Error](err); isSyntax {
		return nil, fmt.Errorf("%s in `%s`", fault.Code, fault.Expr)
	}
	expression, err := regexp.Compile("(?i)" + text)
	if err != nil {
		return nil, err
	}
	return &Pattern{expression: expression, clues: literals(cluesOf(tree))}, nil
}

// Index returns where the first match in a text begins and ends. It masks nothing.
func (p *Pattern) Index(text string) (from, to int, found bool) {
	if p.text != nil {
		return p.text.index(text)
	}
	if at := p.expression.FindStringIndex(text); at != nil {
		return at[0], at[1], true
	}
	return 0, 0, false
}

// clueIn returns where a clue ends in a text. It is false for a text that cannot match, even when it has been masked.
func (p *Pattern) clueIn(text string) (end int, mayMatch bool) {
	for _, clue := range p.clues {
		if _, end, found := clue.index(text); found {
			return end, true
		}
	}
	return 0, p.clues == nil && text != ""
}

// clueOf returns the longest part of a text that has no asterisk, if there is one. An asterisk is no
// clue, because masking writes asterisks where the message has none.
func clueOf(text string) []string {
	longest := slices.MaxFunc(strings.Split(text, "*"), func(a, b string) int { return len(a) - len(b) })
	if longest == "" {
		return nil
	}
	return []string{longest}
}

// cluesOf returns texts of which every match of an expression holds one, or nil if it knows of none.
func cluesOf(tree *syntax.Regexp) (clues []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		return clueOf(string(tree.Rune))
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if others := cluesOf(part); shortest(others) > shortest(clues) {
				clues = others
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			others := cluesOf(choice)
			if others == nil {
				return nil
			}
			clues = append(clues, others...)
		}
	default:
	}
	return clues
}

// shortest returns the length of the shortest text, or 0 if there is none.
func shortest(texts []string) int {
	if texts == nil {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

func literals(texts []string) (list []*literal) {
	for _, text := range texts {
		list = append(list, newLiteral(text))
	}
	return list
}
