package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/convo/convo/analyze/price/internal/sheet"
)

func tarball(t *testing.T, name, text string) []byte {
	t.Helper()
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	files := tar.NewWriter(zip)
	err := files.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
	_, written := files.Write([]byte(text))
	if err := errors.Join(err, written, files.Close(), zip.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestLaysSourcesInOrderOfTrust(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`[{"id": "openai", "models": [{"id": "gpt-a", "prices": {"input_mtok": 3, "output_mtok": 3}}]}]`))
	}))
	defer server.Close()
	from := sources{genai: server.URL, pi: filepath.Join(t.TempDir(), "pi.tgz"), litellm: filepath.Join(t.TempDir(), "litellm.json")}
	const row = `{"input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6, "input_cost_per_token_priority": 5e-5}`
	if err := errors.Join(
		os.WriteFile(from.litellm, []byte(`{"gpt-a": `+row+`, "gpt-b": `+row+`, "gpt-c": `+row+`}`), 0o600),
		os.WriteFile(from.pi, tarball(t, "package/dist/providers/data/openai.json", `{"responses": {
			"chat:gpt-a": {"cost": {"input": 2, "output": 2}}, "chat:gpt-b": {"cost": {"input": 2, "output": 2}},
			"classifier:gpt-b": {"cost": {"input": 9, "output": 0}}}}`), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	stored, err := build(from, []byte("prices.gpt-a.fast = 4"), "2026-12-11")
	if err != nil {
		t.Fatal(err)
	}
	book, err := sheet.OpenBook(stored)
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string][2]float64{"gpt-a": {3, 4}, "gpt-b": {2, 2}, "gpt-c": {1, 2}} {
		_, m, found := book.Find(id)
		if !found || [2]float64{*m.Cards[0].Output, *m.Fast} != want {
			t.Errorf("%s: want output and fast of %v in\n%s", id, want, stored)
		}
	}
}

func TestTheTableHoldsTheRules(t *testing.T) {
	stored, err := os.ReadFile("../../table.toml")
	if err != nil {
		t.Fatal(err)
	}
	book, err := sheet.OpenBook(stored)
	if err != nil {
		t.Fatal(err)
	}
	s, err := sheet.Open("rules.toml", embeddedRules).Read()
	if err != nil {
		t.Fatal(err)
	}
	for id, rule := range s {
		_, m, found := book.Find(sheet.Key(id))
		laid := &rule
		if found && rule.Alias == "" {
			laid, err = sheet.Lay(id, &m, rule)
		}
		if err != nil || !reflect.DeepEqual(*laid, m) {
			t.Errorf("the table lacks the rule for %s; run go generate", id)
		}
	}
}
