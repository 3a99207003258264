package explore

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/query"
)

func helpDialog(*model) *dialog {
	d := &dialog{title: "Keys"}
	for _, b := range bindings() {
		if b.label != "" {
			d.notes = append(d.notes, fmt.Sprintf("%-11s %s", b.label, b.help))
		}
	}
	return d
}

// sortDialog offers the columns of the selected row's table, with those of money first.
func sortDialog(m *model) *dialog {
	row := m.page().selected()
	if row == nil {
		m.notice = "This screen has no list to sort."
		return nil
	}
	var money, others []choice
	for _, field := range row.Fields {
		switch c := (choice{answer: field.Name, name: field.Heading, about: field.Name}); {
		case field.Heading == "":
		case strings.HasSuffix(field.Name, "_usd"):
			money = append(money, c)
		default:
			others = append(others, c)
		}
	}
	return &dialog{
		title: "Sort by", notes: []string{"Pick one, or type any field that --sort takes, such as tokens.output."},
		choices: slices.Concat(money, others), accept: func(field string) error { return m.reorder(field, false) },
	}
}

// dimensionDialog splits the bill or, on the screen of limits, each window.
func dimensionDialog(m *model) *dialog {
	from, dimensions := m.page().query, analyze.Dimensions()
	if from.Report == "limits" {
		dimensions = append(dimensions, limits.TurnDimension)
	}
	d := &dialog{title: "Break down by", notes: []string{"Pick one, or type several, as in project,model, or a tag, as in tag.team."}}
	for _, name := range dimensions {
		if !strings.HasPrefix(name, "tag.") {
			d.choices = append(d.choices, choice{answer: name, name: name})
		}
	}
	d.accept = func(names string) error {
		by := strings.Split(strings.ReplaceAll(names, " ", ""), ",")
		q := breakdown(from, by...)
		if from.Report == "limits" {
			q = list(from, "limits")
			q.By = by
		}
		return m.pushChecked("by "+names, q)
	}
	return d
}

// reportDialog offers the reports that need no more than the present filter.
func reportDialog(m *model) *dialog {
	d := &dialog{title: "Show"}
	for _, r := range query.Reports() {
		if r.Operand == "" && list(m.page().query, r.Name).Check(m.source.now()) == nil {
			d.choices = append(d.choices, choice{answer: r.Name, name: r.Name, about: r.Short})
		}
	}
	d.accept = func(name string) error { return m.pushChecked(titleOf(name), list(m.page().query, name)) }
	return d
}

func searchDialog(m *model) *dialog {
	return &dialog{
		title: "Search the prompts for",
		notes: []string{"Letter case is ignored. To search more than prompts, then filter by in=replies,tools."},
		accept: func(text string) error {
			q := list(m.page().query, "search")
			q.Operand = text
			return m.pushChecked(`"`+text+`"`, q)
		},
	}
}

func filterDialog(m *model) *dialog {
	return &dialog{
		title: "Filter by",
		notes: []string{
			"Type NAME=VALUE, as in project=shop, model=*opus* or since=7d. Esc then undoes it.", "",
			"NAME is since, until, an option of this report, or a dimension: " + strings.Join(analyze.Dimensions(), ", ") + ".",
		},
		accept: func(text string) error {
			q, err := filtered(m.page().query, text)
			if err != nil {
				return err
			}
			return m.pushChecked(text, q)
		},
	}
}

// filtered applies NAME=VALUE to a query. Options that would change what is read are not taken.
func filtered(q query.Query, text string) (query.Query, error) {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return q, errors.New("want NAME=VALUE; to look for words, press Esc and then /")
	}
	name, value = strings.TrimLeft(strings.TrimSpace(name), "-"), strings.TrimSpace(value)
	r, err := query.Find(q.Report)
	if err != nil {
		return q, err
	}
	if name == "since" || name == "until" || slices.ContainsFunc(r.Own, func(p query.Param) bool { return p.Name == name }) {
		err = q.Set(name, value)
		return q, err
	}
	return q.Narrow(name, value), nil
}
