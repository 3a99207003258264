package cmd

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A pricesHome is a home folder in which to run convo prices.
type pricesHome struct {
	*testing.T
	dir string
}

// run returns stdout, and checks the exit code and a part of stderr.
func (h pricesHome) run(code int, remark string, args ...string) string {
	h.Helper()
	var out, errs bytes.Buffer
	got := Run(h.Context(), append([]string{"prices"}, args...), Env{Stdout: &out, Stderr: &errs, Home: h.dir, OS: "linux", Now: afterTheCases})
	if got != code || !strings.Contains(errs.String(), remark) {
		h.Fatalf("%v: exit %d and %q, want %d and %q", args, got, errs.String(), code, remark)
	}
	return out.String()
}

func (h pricesHome) write(name, text string) string {
	h.Helper()
	path := filepath.Join(h.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		h.Fatal(err)
	}
	return path
}

func (h pricesHome) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	h.Cleanup(server.Close)
	return server.URL
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestPricesInEveryFormat(t *testing.T) {
	h := pricesHome{t, t.TempDir()}
	for format, want := range map[string]string{
		"table":    "5 25 0.5 6.25 10 2×",
		"markdown": "| 5 | 25 | 0.5 | 6.25 | 10 | 2× |",
		"csv":      "claude-opus-4.8,claude-opus-4-8,,,5,25,0.5,6.25,10,2,",
		"json":     `"input":5,"output":25,"cache_read":0.5,"cache_write_5m":6.25,"cache_write_1h":10,"fast":2,`,
		"ndjson":   `{"model":"claude-opus-4.8","priced_as":"claude-opus-4-8",`,
	} {
		if got := h.run(0, "", "claude-opus-4.8", "--format", format); !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("%s lacks %s:\n%s", format, want, got)
		}
	}
	if got := h.run(0, "", "mythos", "--format", "ndjson"); strings.Count(got, `"model":"claude-mythos-`) != strings.Count(got, "\n") || got == "" {
		t.Errorf("a part of an id lists:\n%s", got)
	}
	if got := h.run(0, "", "codex-auto-review"); !strings.Contains(got, "~1.2") {
		t.Errorf("an estimate is not marked:\n%s", got)
	}
}

func TestPricesNamesAnUnpricedModel(t *testing.T) {
	h := pricesHome{t, t.TempDir()}
	if got := h.run(0, `[prices."nova-9"]`, "nova-9", "--json"); !strings.Contains(got, `"unpriced_model"`) {
		t.Errorf("no warning in:\n%s", got)
	}
	h.run(1, "no price for nova-9", "nova-9", "--strict")
	h.run(1, "absent.toml", "--prices", filepath.Join(h.dir, "absent.toml"))
	h.run(2, "--sort", "--sort", "colour")
}

func TestPricesListingReadsBack(t *testing.T) {
	h := pricesHome{t, t.TempDir()}
	h.write(".config/convo/config.toml", "discount = 0.15")
	listing := h.run(0, "", "--json")
	again := h.run(0, "", "--json", "--prices", h.write("mine.json", listing))
	if strings.ReplaceAll(again, `"override"`, `"embedded"`) != listing {
		t.Error("the listing changes when it is laid over the table")
	}
}

func TestPricesUpdate(t *testing.T) {
	const list = `[{"id": "openai", "models": [{"id": "nova-9", "prices": {"input_mtok": 7, "output_mtok": 21}}]}]`
	h := pricesHome{t, t.TempDir()}
	good := h.serve(answering(http.StatusOK, list))
	h.run(0, "", "update", "--url", good)
	before := h.run(0, "", "nova-9", "--format", "csv")
	if !strings.Contains(before, "nova-9,nova-9,,,7,21,") {
		t.Fatalf("the update is not in force:\n%s", before)
	}

	raised := strings.Replace(list, "21", "99", 1)
	for remark, handler := range map[string]http.HandlerFunc{
		"404 Not Found":      answering(http.StatusNotFound, raised),
		"not valid JSON":     answering(http.StatusOK, raised[:60]),
		"holds no prices":    answering(http.StatusOK, "[]"),
		"unchanged":          answering(http.StatusOK, "<html>Sign in</html>"),
		"larger than 16 MiB": answering(http.StatusOK, raised+strings.Repeat(" ", 16<<20)),
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9999")
			_, _ = io.WriteString(w, raised)
		},
	} {
		h.run(1, remark, "update", "--url", h.serve(handler))
		if after := h.run(0, "", "nova-9", "--format", "csv"); after != before {
			t.Errorf("%s changed the prices:\n%s", remark, after)
		}
	}
	h.run(2, "--url", "update", "--url", "prices.json")

	h.write(".local/share/convo/prices.toml", "torn")
	h.run(1, "prices.toml: the file is damaged", "nova-9")
	h.run(0, "", "update", "--url", good)
	h.run(0, "", "nova-9", "--strict")
}

func TestADiscountIsNamedInEveryOutput(t *testing.T) {
	env, bill := Env{Home: t.TempDir(), OS: "linux"}, writeBill(t)
	appendTo(t, filepath.Join(env.Home, ".config", "convo", "config.toml"), `discount = "35%"`)
	for ask, want := range map[string]string{
		"stats": "at 35% off API list prices", "stats --format html": "at 35% off API list prices", "stats --json": `"discount":`,
		"daily": "discount of 35%", "check --max-cost 99": "discount of 35%", "doctor": "35% off",
	} {
		if got := runConvo(t, env, append(strings.Fields(ask), bill)...).stdout; !strings.Contains(strings.Join(strings.Fields(got), " "), want) || strings.Contains(got, "at API list") {
			t.Errorf("%s does not say %q:\n%s", ask, want, got)
		}
	}
	if got := succeed(t, env, "watch", "-"); !strings.Contains(got, "35% off") {
		t.Errorf("watch does not name the discount: %s", got)
	}
}

func TestAHugeTOMLPriceFileIsRefused(t *testing.T) {
	h := pricesHome{t, t.TempDir()}
	h.run(exitFailed, "larger than 1 MiB", "--prices", h.write("huge.toml", strings.Repeat("# padding\n", 1<<17)))
}
