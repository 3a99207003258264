package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Document is the text of a price file.
type Document struct {
	name string
	text []byte
}

// Open returns the text in data, with a name for messages.
func Open(name string, data []byte) *Document {
	// These decoders replace what they cannot read, so they do not fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return &Document{name, text}
}

// Read returns the prices in any of the shapes that convo accepts.
func (d *Document) Read() (Sheet, error) {
	read := d.readTOML
	if d.isJSON() {
		read = d.readJSON
	}
	s, err := read()
	if err == nil && len(s) == 0 {
		err = fmt.Errorf("%s: holds no prices", d.name)
	}
	if err != nil {
		return nil, err
	}
	return s, d.check(s)
}

// ReadSection returns the prices table of a TOML file that holds other settings too.
func (d *Document) ReadSection() (Sheet, error) {
	var file struct {
		Prices Sheet `toml:"prices"`
	}
	var others map[string]any
	if err := toml.Unmarshal(d.text, &others); err != nil {
		return nil, d.tomlError(err)
	}
	delete(others, "prices")
	// Inside an inline table a key's path is cut short, so it need not start with "prices".
	err := d.decodeTOML(&file, func(key toml.Key) bool { return others[key[0]] == nil })
	if err != nil {
		return nil, err
	}
	return file.Prices, d.check(file.Prices)
}

// isJSON tells an array of providers from a TOML table header, which also opens with a bracket.
func (d *Document) isJSON() bool {
	rest, array := bytes.CutPrefix(bytes.TrimSpace(d.text), []byte("["))
	rest = bytes.TrimSpace(rest)
	return bytes.HasPrefix(rest, []byte("{")) || array && bytes.HasPrefix(rest, []byte("]"))
}

// largestTOML is far above any real price file. The decoder's time grows with the square of the number of tables.
const largestTOML = 1 << 20

func (d *Document) readTOML() (Sheet, error) {
	if len(d.text) > largestTOML {
		return nil, fmt.Errorf("%s: is larger than 1 MiB, the limit for prices in TOML", d.name)
	}
	var file struct {
		Prices *struct{} `toml:"prices"`
	}
	if err := toml.Unmarshal(d.text, &file); err != nil {
		return nil, d.tomlError(err)
	}
	all := func(toml.Key) bool { return true }
	if file.Prices == nil {
		var s Sheet
		err := d.decodeTOML(&s, all)
		return s, err
	}
	var wrapped struct {
		Prices Sheet `toml:"prices"`
	}
	err := d.decodeTOML(&wrapped, all)
	return wrapped.Prices, err
}

// decodeTOML fails on an unknown key if strict is true of it.
func (d *Document) decodeTOML(into any, strict func(toml.Key) bool) error {
	err := toml.NewDecoder(bytes.NewReader(d.text)).DisallowUnknownFields().Decode(into)
	unknown, ok := errors.AsType[*toml.StrictMissingError](err)
	if !ok {
		return d.tomlError(err)
	}
	for _, e := range unknown.Errors {
		if key := e.Key(); strict(key) {
			line, _ := e.Position()
			return d.errorAt(line, unknownKey(key[len(key)-1]))
		}
	}
	return nil
}

func unknownKey(key string) error {
	if key != "" && isNumber(key[:1]) {
		return fmt.Errorf(`unknown key %q; an id with a dot needs quotes, as in [prices."gpt-5.5"]`, key)
	}
	return fmt.Errorf(`unknown key %q; [prices."MODEL"] takes input, output, cache_read, cache_write_5m, cache_write_1h, `+
		"from, above, cards, search, fast, ultrafast, flex, batch, region, endpoint, estimated, cache_read_estimated, long_fast_estimated and alias", key)
}

func (d *Document) tomlError(err error) error {
	if err == nil {
		return nil
	}
	line, cause := 0, strings.TrimPrefix(err.Error(), "toml: ")
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = e.Position()
		if key := e.Key(); len(key) > 0 && strings.HasPrefix(cause, "cannot ") {
			cause = fmt.Sprintf(`%q has the wrong kind of value; rates are plain numbers under [prices."MODEL"]`, key[len(key)-1])
		}
	}
	return d.errorAt(line, errors.New(cause))
}

// decodeJSON decodes the whole document, and gives the line of a fault.
func (d *Document) decodeJSON(into any) error {
	err := json.Unmarshal(d.text, into)
	offset := int64(-1)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset, err = e.Offset, fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(e.Error(), "json: "))
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = e.Offset, fmt.Errorf("not a list of prices: found a JSON %s in the wrong place", e.Value)
	}
	if err == nil {
		return nil
	}
	if offset < 0 {
		return d.errorAt(0, err)
	}
	return d.errorAt(1+bytes.Count(d.text[:min(offset, int64(len(d.text)))], []byte("\n")), err)
}

func (d *Document) check(s Sheet) error {
	seen := make(map[string]string, len(s))
	for _, id := range slices.Sorted(maps.Keys(s)) {
		m := s[id]
		if f := m.check(); f != nil {
			return d.Blame(id, f)
		}
		if other, twice := seen[Key(id)]; twice {
			return d.Blame(id, fmt.Errorf("is the same model as %q", other))
		}
		if Key(id) == "" {
			return d.Blame(id, errors.New("a model needs an id"))
		}
		seen[Key(id)] = id
	}
	return nil
}

// Blame returns an error about a model, with the file and line where it stands.
func (d *Document) Blame(id string, err error) error {
	words := []string{id}
	if f, ok := errors.AsType[*fault](err); ok {
		words = append(words, f.key)
	}
	return d.errorAt(d.lineOf(words), fmt.Errorf("%q: %w", id, err))
}

// lineOf looks for words one after another, and returns the line of the last that it found, or 0.
func (d *Document) lineOf(words []string) int {
	found := 0
	for n, line := range strings.Split(string(d.text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		for len(words) > 0 && hasKey(line, words[0]) {
			found, words = n+1, words[1:]
		}
	}
	return found
}

func hasKey(line, key string) bool {
	for _, end := range [...]string{`"`, "'", "]", "=", " ", ".", "_mtok", "_cost"} {
		if strings.Contains(line, key+end) {
			return true
		}
	}
	return false
}

func (d *Document) errorAt(line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", d.name, err)
	}
	return fmt.Errorf("%s:%d: %w", d.name, line, err)
}
