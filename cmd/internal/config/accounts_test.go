package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMistakeInAnAccountNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[accounts]\nwork = 'x'":                  `config.toml:2: "accounts.work" has the wrong kind of value; write work = [`,
		"[accounts]\na = ['x']\nb = []":           `config.toml:3: the account "b" needs a folder`,
		"\naccounts = {a = ['']}":                 `config.toml:2: the account "a" needs a folder`,
		"[accounts]\n'' = ['x']":                  `config.toml:2: the account "" needs a name`,
		"accounts.a = ['x']\naccounts.b = ['x/']": `config.toml:2: the account "b" has the folder x/, and so has "a"`,
	} {
		if _, err := Load(withConfig(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAPathBelongsToItsInnermostAccount(t *testing.T) {
	sys := withConfig(t, "[accounts]\nhome = ['~/logs']\nwork = ['~/logs/work/', '~/real']")
	c, err := Load(sys)
	if err != nil || len(c.Roots) != 3 {
		t.Fatal(c, err)
	}
	want := map[string]string{"logs/a.jsonl": "home", "logs/work/gone/a.jsonl": "work", "logs/workshop/a.jsonl": "home", "logs2/a.jsonl": ""}
	write(t, filepath.Join(sys.Home, "real", "b.jsonl"), "")
	if os.Symlink(filepath.Join(sys.Home, "real"), filepath.Join(sys.Home, "link")) == nil {
		want["link/gone/a.jsonl"] = "work"
	}
	for path, account := range want {
		if got := c.AccountOf()(filepath.Join(sys.Home, filepath.FromSlash(path))); got != account {
			t.Errorf("%s belongs to %q, want %q", path, got, account)
		}
	}
}
