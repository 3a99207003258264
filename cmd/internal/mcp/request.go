package mcp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/goccy/go-json"

	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
)

// mostArgumentBytes is far more than any question needs.
const mostArgumentBytes = 4000

// A request is one call of a tool.
type request struct {
	query.Query
	// fromLine is the first line of the answer that is wanted, counted from 1.
	fromLine int
	// help, if the call asks for it, is the whole answer.
	help string
}

// arguments hold each argument as the texts that its flag would be given.
type arguments map[string][]string

// request turns a call's arguments into a query that reads what base does.
func (t *tool) request(base query.Query, encoded []byte) (*request, error) {
	args, err := decodeArguments(encoded)
	if err != nil {
		return nil, err
	}
	r, err := t.report(args)
	if err != nil {
		return nil, err
	}
	if args.takeOne(helpArgument) == "true" {
		return &request{help: help(r)}, nil
	}
	req := &request{Query: base}
	req.Report = r.Name
	if req.fromLine, err = args.takeLine(); err != nil {
		return nil, err
	}
	if operand := operandArgument(r); operand != "" {
		if req.Operand = args.takeOne(operand); req.Operand == "" {
			return nil, fmt.Errorf("%s needs the argument %q, with one value. %s", r.Name, operand, r.Long)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if err := req.set(r, name, args[name]); err != nil {
			return nil, err
		}
	}
	return req, nil
}

// report returns the report that a call asks for.
func (t *tool) report(args arguments) (*query.Report, error) {
	if len(t.reports) == 1 {
		return &t.reports[0], nil
	}
	// Any report is accepted, as an answer may suggest one that has a tool of its own.
	r, err := query.Find(args.takeOne(nameArgument))
	if err != nil {
		return nil, fmt.Errorf("the argument %q must name a report: %w", nameArgument, err)
	}
	return &r, nil
}

func (req *request) set(r *query.Report, name string, values []string) error {
	params := offered(r)
	at := slices.IndexFunc(params, func(p query.Param) bool { return p.Name == name })
	if at < 0 {
		// A command that an answer suggests repeats the server's own flags, such as --tz.
		if slices.ContainsFunc(r.Params(), func(p query.Param) bool { return p.Name == name && slices.Equal(p.Get(&req.Query), values) }) {
			return nil
		}
		return fmt.Errorf("%s takes no %q; use %s. The folders, prices, time zone and format are the user's to set",
			r.Name, name, view.OneOf(append(namesOf(params), lineArgument, helpArgument)))
	}
	if params[at].Kind != query.List && len(values) > 1 {
		return fmt.Errorf("%q takes one value, not a list", name)
	}
	for _, value := range values {
		if err := params[at].Set(&req.Query, value); err != nil {
			return fmt.Errorf("%q cannot be %q: %w", name, value, err)
		}
	}
	return nil
}

// decodeArguments leaves out those that are null, empty or false, as some models fill in every argument.
func decodeArguments(encoded []byte) (arguments, error) {
	if len(encoded) > mostArgumentBytes {
		return nil, fmt.Errorf("the arguments take %d bytes; keep them under %d", len(encoded), mostArgumentBytes)
	}
	var members map[string]json.RawMessage
	if len(encoded) > 0 && json.Unmarshal(encoded, &members) != nil {
		return nil, errors.New(`the arguments must be an object, such as {"since": "7d"}`)
	}
	args := arguments{}
	for name, member := range members {
		var items []json.RawMessage
		if json.Unmarshal(member, &items) != nil {
			items = []json.RawMessage{member}
		}
		for _, item := range items {
			text, ok := flagText(item)
			if !ok {
				return nil, fmt.Errorf("%q must be a string, a number, true or a list of strings", name)
			}
			if text != "" {
				args[name] = append(args[name], text)
			}
		}
	}
	return args, nil
}

// flagText returns a JSON value as it would be typed after a flag. An object or a list has no such form.
func flagText(value json.RawMessage) (text string, ok bool) {
	switch written := string(value); {
	case json.Unmarshal(value, &text) == nil:
		return text, true
	case written == "false":
		return "", true
	default:
		_, err := strconv.ParseFloat(written, 64)
		return written, err == nil || written == "true"
	}
}

// takeOne removes an argument, and returns its value if it has exactly one.
func (a arguments) takeOne(name string) string {
	values := a[name]
	if delete(a, name); len(values) != 1 {
		return ""
	}
	return values[0]
}

func (a arguments) takeLine() (int, error) {
	if a[lineArgument] == nil {
		return 1, nil
	}
	line, err := strconv.Atoi(a.takeOne(lineArgument))
	if err != nil || line < 0 {
		return 0, fmt.Errorf("%q must be the number of a line, such as the one that a cut answer gives", lineArgument)
	}
	return max(line, 1), nil
}
