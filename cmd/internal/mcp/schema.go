package mcp

import (
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/query"
)

// A schema is the part of JSON Schema that the tools need.
type schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
}

// definition returns the tool's entry in the list of tools.
func (t *tool) definition() *sdk.Tool {
	input := schemaOfReport(&t.reports[0])
	if len(t.reports) > 1 {
		input = schemaOfChoice(t.reports)
	}
	return &sdk.Tool{
		Name: t.name, Description: t.description, InputSchema: input,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

// schemaOfChoice has the arguments of all the reports, and explains those whose values cannot be guessed.
func schemaOfChoice(reports []query.Report) *schema {
	name := &schema{Type: "string"}
	s := &schema{Type: "object", Required: []string{nameArgument}, Properties: map[string]*schema{
		nameArgument: name,
		lineArgument: {Type: "integer"},
		helpArgument: {Type: "boolean", Description: "explain the report and its arguments"},
	}}
	for _, r := range reports {
		name.Enum = append(name.Enum, r.Name)
		s.add(&r, offered(&r))
	}
	for argument, description := range map[string]string{
		"since":   "2026-12-24, 2026-12, today, yesterday, this-week, last-month, 7d, 12h; default all time",
		"until":   "inclusive; for one day, the same as since",
		"session": "start of an id, or last",
		"where":   "DIMENSION=VALUE; * is any text",
		"by":      "dimensions, comma-separated: " + strings.Join(analyze.Dimensions(), " "),
		"compare": "previous, or the date of a change",
		"bucket":  "open a row of tools",
		"part":    "open a row of context",
		"sort":    "cost, tokens, time or any field; :asc or :desc",
		"top":     "rows; 0 for all",
	} {
		s.Properties[argument].Description = description
	}
	return s
}

// schemaOfReport has a report's own arguments, and the few filters that can stand for the others.
// Those are accepted all the same.
func schemaOfReport(r *query.Report) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}}
	if operand := operandArgument(r); operand != "" {
		s.Required = []string{operand}
	}
	s.add(r, slices.Concat(r.Own, slices.DeleteFunc(query.FilterParams(), func(p query.Param) bool {
		return !slices.Contains([]string{"since", "until", "where"}, p.Name)
	})))
	return s
}

// add gives an object a property for a report's operand, and one for each of the parameters.
func (s *schema) add(r *query.Report, params []query.Param) {
	if operand := operandArgument(r); operand != "" {
		s.Properties[operand] = &schema{Type: "string"}
	}
	for _, p := range params {
		s.Properties[p.Name] = schemaOfParam(&p)
	}
}

// schemaOfParam takes a parameter's type from the word that names its value in help, such as N.
func schemaOfParam(p *query.Param) *schema {
	_, value, _ := strings.Cut(p.Usage, "`")
	value, _, _ = strings.Cut(value, "`")
	switch {
	case p.Kind == query.Switch:
		return &schema{Type: "boolean"}
	case value == "N":
		return &schema{Type: "integer"}
	case p.Kind == query.List && strings.ContainsAny(value, "=:"):
		// Pairs, such as DIMENSION=VALUE, are what one query often has several of.
		return &schema{Type: "array", Items: &schema{Type: "string"}}
	default:
		return &schema{Type: "string"}
	}
}
