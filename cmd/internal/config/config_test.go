package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

func system(home, goos string, variables map[string]string) System {
	return System{Home: home, OS: goos, Getenv: func(name string) string { return variables[name] }}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func withConfig(t *testing.T, text string) System {
	t.Helper()
	sys := system(t.TempDir(), "linux", nil)
	write(t, sys.ConfigFile(), text)
	return sys
}

func TestFolders(t *testing.T) {
	home, other := t.TempDir(), t.TempDir()
	xdg := map[string]string{"XDG_CONFIG_HOME": other + "/c", "XDG_DATA_HOME": other + "/d"}
	for _, c := range []struct {
		goos         string
		variables    map[string]string
		config, data string
	}{
		{"linux", nil, home + "/.config", home + "/.local/share/convo"},
		{"linux", xdg, other + "/c", other + "/d/convo"},
		{"linux", map[string]string{"XDG_CONFIG_HOME": "relative", "CONVO_DATA_DIR": filepath.Clean(other)}, home + "/.config", other},
		{"darwin", nil, home + "/Library/Application Support", home + "/Library/Application Support/convo"},
		{"darwin", xdg, other + "/c", other + "/d/convo"},
		{"windows", nil, home + "/AppData/Roaming", home + "/AppData/Local/convo"},
		{"windows", map[string]string{"APPDATA": other + "/r", "LOCALAPPDATA": other + "/l"}, other + "/r", other + "/l/convo"},
	} {
		sys := system(home, c.goos, c.variables)
		if sys.ConfigFile() != filepath.Join(c.config, "convo", "config.toml") || sys.DataDir() != filepath.Clean(c.data) {
			t.Errorf("%s with %v: got %s and %s", c.goos, c.variables, sys.ConfigFile(), sys.DataDir())
		}
	}
}

func TestDefaults(t *testing.T) {
	for _, home := range []string{"", t.TempDir()} {
		c, err := Load(system(home, "linux", nil))
		if err != nil || c.Roots != nil || c.NoExcerpts || (home == "") != (c.DataDir == "") {
			t.Fatalf("home %q: got %+v, %v", home, c, err)
		}
		if table, err := c.Prices(""); err != nil || table.Tariff("gpt-5.5", "", "") == nil {
			t.Errorf("home %q: no embedded prices: %v", home, err)
		}
	}
}

func TestEverySetting(t *testing.T) {
	const text = `roots = ["~/logs", "near"]
discount = "20%"
[history]
excerpts = false
[model_aliases]
work = "mine"
[project_aliases]
old = "new"
[prices.mine]
input = 10
output = 20
cards = [{ above = 1000, input = 30 }]
`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	for _, saved := range []string{text, "\ufeff" + text, utf16, strings.Replace(text, `"20%"`, "0.2", 1)} {
		sys := withConfig(t, saved)
		c, err := Load(sys)
		if err != nil {
			t.Fatal(err)
		}
		roots := []string{filepath.Join(sys.Home, "logs"), filepath.Join(sys.Home, ".config", "convo", "near")}
		if !slices.Equal(c.Roots, roots) || !c.NoExcerpts || c.ProjectAliases["old"] != "new" {
			t.Errorf("got %+v", c)
		}
		flag := filepath.Join(sys.Home, "prices.json")
		write(t, flag, `{"mine": {"output": 50}}`)
		table, err := c.Prices(flag)
		if err != nil {
			t.Fatal(err)
		}
		if got := table.Cards("work")[0]; got.Input != 8*transcript.Dollar || got.Output != 40*transcript.Dollar {
			t.Errorf("got %+v, want 80%% of 10 and 50", got)
		}
	}
}

func TestGuard(t *testing.T) {
	const dollar = transcript.Dollar
	for text, want := range map[string]Guard{
		"# nothing":                     {WarnAbove: dollar},
		"[guard]\ndaily_budget = 1_000": {WarnAbove: dollar, DailyBudget: 1000 * dollar},
		"[guard]\nwarn_above = 0\nsession_budget = 2.5\ndaily_budget = '$40'": {SessionBudget: 5 * dollar / 2, DailyBudget: 40 * dollar},
	} {
		if c, err := Load(withConfig(t, text)); err != nil || c.Guard != want {
			t.Errorf("%q gives %+v, %v; want %+v", text, c, err, want)
		}
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"\nroot = []":                       `config.toml:2: unknown key "root"`,
		"[history]\nexcerpt = false":        `config.toml:2: unknown key "history.excerpt"`,
		"\nroots = 'x'":                     `config.toml:2: "roots" has the wrong kind of value; write roots = [`,
		"roots = ['']":                      `config.toml: roots holds an empty path`,
		"\ndiscount = 15":                   `config.toml:2: discount is "15"; for 15% off write 0.15`,
		"\ndiscount = -0.1":                 `config.toml:2: discount is "-0.1"`,
		"\ndiscount = 'half'":               `config.toml:2: discount is "half"`,
		"[model_aliases]\ngpt-5.5 = 'x'":    `with both in quotes`,
		"[guard]\nbudget = 5":               `config.toml:2: unknown key "guard.budget"`,
		"[guard]\nwarn_above = -1":          `config.toml:2: "-1" is not an amount of dollars`,
		"[guard]\ndaily_budget = nan":       `config.toml:2: "nan" is not an amount of dollars`,
		"[guard]\ndaily_budget = '5,50'":    `config.toml:2: "5,50" is not an amount of dollars`,
		"[guard]\nsession_budget = 0":       `config.toml:2: a budget must be more than 0`,
		"[guard]\nsession_budget = [5]":     `config.toml:2: "guard.session_budget" has the wrong kind of value`,
		"\n[history":                        `config.toml:2: `,
		"[prices.m]\ninput = 1\nreply = 2":  `config.toml:3: unknown key "reply"`,
		"[prices.m]\ninput = 1\nroots = []": `config.toml:3: unknown key "roots"`,
	} {
		c, err := Load(withConfig(t, text))
		if err == nil {
			_, err = c.Prices()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestStorePrices(t *testing.T) {
	c, err := Load(system(t.TempDir(), "linux", nil))
	if err != nil {
		t.Fatal(err)
	}
	if n, err := c.StorePrices(price.File{Data: []byte(`{"m": {"input": 1, "output": 2}}`)}, time.Now()); n != 1 || err != nil {
		t.Fatal(n, err)
	}
	if table, err := c.Prices(); err != nil || table.Cards("m")[0].Output != 2*transcript.Dollar {
		t.Errorf("the update is not in force: %v", err)
	}
	if left, _ := os.ReadDir(c.DataDir); len(left) != 1 {
		t.Errorf("the data folder holds %v", left)
	}
	write(t, c.UpdateFile(), "")
	if _, err := c.Prices(); err == nil || !strings.Contains(err.Error(), c.UpdateFile()) {
		t.Errorf("an emptied update gives %v", err)
	}
}
