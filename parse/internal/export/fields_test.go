package export_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/convo/convo/parse/internal/export"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

// leftOut gives the reason for each field of a thread that an export does not hold.
func leftOut() map[string]string {
	return map[string]string{
		".IDs":          "its entries are written where they are used",
		".Texts":        "its entries are written where they are used",
		".Kinds.Bucket": "the reader classifies tools afresh",
		".Kinds.Label":  "the reader classifies tools afresh",
		".Messages":     "whole texts are only for display",
		".Tasks":        "whole texts are only for display",
	}
}

func TestEveryFactOfAThreadIsExported(t *testing.T) {
	written := new(transcript.Thread)
	f := filler{t: t, thread: written, flagCounts: countFlags(t)}
	f.fill(reflect.ValueOf(written).Elem(), "", 1)
	var data bytes.Buffer
	if err := export.Write(&data, slices.Values([]*transcript.Thread{written}), export.Options{WithText: true}); err != nil {
		t.Fatal(err)
	}
	got := fieldsOf(formattest.Threads(t, export.Agent(), data.Bytes())[0])
	for path, want := range fieldsOf(written) {
		if got[path] != want {
			t.Errorf("Thread%s was %q and reads back as %q: export it, or give leftOut the reason not to", path, want, got[path])
		}
	}
}

// A filler gives every field of a thread a value. Each list gets two entries, and the numbers in
// entry n are n, so that those which are indexes are valid.
type filler struct {
	t          *testing.T
	thread     *transcript.Thread
	flagCounts map[string]int
}

func (f filler) fill(v reflect.Value, path string, n int) {
	if leftOut()[path] != "" {
		return
	}
	text := fmt.Sprintf("%s %d", path, n)
	switch field := v.Addr().Interface().(type) {
	case *transcript.Text:
		*field = f.thread.Texts.Add([]byte(text))
	case *transcript.ID:
		*field = f.thread.IDs.Add([]byte(text))
	case *transcript.Time:
		*field = transcript.Time(1_800_000_000_000 + n)
	case *string:
		*field = text
	case *bool:
		*field = true
	default:
		f.fillByKind(v, path, n)
	}
}

func (f filler) fillByKind(v reflect.Value, path string, n int) {
	switch flags := f.flagCounts[v.Type().Name()]; {
	case flags > 0:
		v.SetUint(1<<flags - 1)
	case v.CanInt() || v.CanUint() || v.CanFloat():
		v.Set(reflect.ValueOf(n).Convert(v.Type()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			f.fill(v.Field(i), path+"."+v.Type().Field(i).Name, n)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0), path, 0)
		f.fill(v.Index(1), path, 1)
	default:
		f.t.Fatalf("the test cannot fill Thread%s, a %v", path, v.Type())
	}
}

// fieldsOf returns the value of every field, taking the last entry of each list.
func fieldsOf(thread *transcript.Thread) map[string]string {
	fields := map[string]string{}
	var visit func(v reflect.Value, path string)
	visit = func(v reflect.Value, path string) {
		switch {
		case leftOut()[path] != "":
		case v.Type() == reflect.TypeFor[transcript.Text]():
			fields[path] = thread.Texts.Get(v.Interface().(transcript.Text))
		case v.Type() == reflect.TypeFor[transcript.ID]():
			fields[path] = thread.IDs.Get(v.Interface().(transcript.ID))
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				visit(v.Field(i), path+"."+v.Type().Field(i).Name)
			}
		case v.Kind() != reflect.Slice:
			fields[path] = fmt.Sprintf("%#v", v.Interface())
		case v.Len() > 0:
			visit(v.Index(v.Len()-1), path)
		}
	}
	visit(reflect.ValueOf(thread).Elem(), "")
	return fields
}

// countFlags reads from package transcript's source how many flags each set of them has.
func countFlags(t *testing.T) map[string]int {
	counts := map[string]int{}
	paths, _ := filepath.Glob("../../transcript/*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if block, ok := declaration.(*ast.GenDecl); ok && block.Tok == token.CONST {
				first := block.Specs[0].(*ast.ValueSpec)
				if shift, ok := first.Values[0].(*ast.BinaryExpr); ok && shift.Op == token.SHL {
					counts[fmt.Sprint(first.Type)] = len(block.Specs)
				}
			}
		}
	}
	if counts["CallFlags"] == 0 {
		t.Fatalf("found only the flags %v", counts)
	}
	return counts
}
