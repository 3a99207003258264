package config

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"
)

// An accountFolder is one of the folders of a login.
type accountFolder struct{ account, path string }

// readAccounts checks the table of accounts, and adds their folders to the roots.
func (c *Config) readAccounts(accounts map[string][]string, home string) error {
	for _, name := range slices.Sorted(maps.Keys(accounts)) {
		fail := func(format string, args ...any) error {
			return fmt.Errorf("%s:%d: the account %q %s", c.Path, c.lineOfAccount(name), name, fmt.Sprintf(format, args...))
		}
		if strings.TrimSpace(name) == "" {
			return fail("needs a name")
		}
		if len(accounts[name]) == 0 || slices.Contains(accounts[name], "") {
			return fail(`needs a folder, as in work = ["~/.claude-work"]`)
		}
		for _, written := range accounts[name] {
			folder := accountFolder{name, c.absolute(written, home)}
			if i := slices.IndexFunc(c.accounts, func(f accountFolder) bool { return f.path == folder.path && f.account != name }); i >= 0 {
				return fail("has the folder %s, and so has %q; a folder belongs to one account", written, c.accounts[i].account)
			}
			c.accounts = append(c.accounts, folder)
			if !slices.Contains(c.Roots, folder.path) {
				c.Roots = append(c.Roots, folder.path)
			}
		}
	}
	return nil
}

// lineOfAccount returns the line on which an account is named or, for an inline table, that of the table.
func (c *Config) lineOfAccount(name string) (line int) {
	var parser unstable.Parser
	var table []string
	for parser.Reset(c.text); parser.NextExpression(); {
		expression, key, offset := parser.Expression(), slices.Clone(table), uint32(0)
		if expression.Kind != unstable.KeyValue {
			key = nil
		}
		for parts := expression.Key(); parts.Next(); {
			key, offset = append(key, string(parts.Node().Data)), parts.Node().Raw.Offset
		}
		if expression.Kind != unstable.KeyValue {
			table = key
		}
		if slices.Equal(key, []string{"accounts"}) || slices.Equal(key, []string{"accounts", name}) {
			line = 1 + bytes.Count(c.text[:offset], []byte("\n"))
		}
	}
	return line
}

// AccountOf returns a function that names the account of a transcript's path, or nil if there are no
// accounts. The innermost folder decides. The path need not exist, so a deleted transcript keeps its account.
func (c *Config) AccountOf() func(path string) string {
	if len(c.accounts) == 0 {
		return nil
	}
	resolved := slices.Clone(c.accounts)
	for i := range resolved {
		resolved[i].path = withoutLinks(resolved[i].path)
	}
	var realFolders sync.Map
	return func(path string) string {
		path, err := filepath.Abs(path)
		if err != nil {
			return ""
		}
		if account := innermost(c.accounts, path); account != "" {
			return account
		}
		// The same folder may be reached through a symbolic link.
		folder, name := filepath.Split(path)
		target, known := realFolders.Load(folder)
		if !known {
			target, _ = realFolders.LoadOrStore(folder, withoutLinks(filepath.Clean(folder)))
		}
		return innermost(resolved, filepath.Join(target.(string), name))
	}
}

func innermost(folders []accountFolder, path string) string {
	var best accountFolder
	for _, f := range folders {
		rest, under := strings.CutPrefix(path, strings.TrimSuffix(f.path, string(filepath.Separator)))
		if under && (rest == "" || os.IsPathSeparator(rest[0])) && len(f.path) > len(best.path) {
			best = f
		}
	}
	return best.account
}

// withoutLinks resolves the symbolic links in as much of an absolute path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(withoutLinks(parent), filepath.Base(path))
	}
	return path
}
