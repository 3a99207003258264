package kilo

import (
	"path/filepath"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

const database = ".local/share/kilo/kilo.db"

func TestACallStatesItsOwnCostAndACopiedSubagentIsNone(t *testing.T) {
	threads := formattest.ReadDatabase(t, Agent(), formattest.CopyDatabase(t, "kilo-tools", database, "kilo.db")).Threads
	var stated transcript.Money
	for _, thread := range threads {
		for _, call := range thread.Calls {
			stated += call.Stated
		}
	}
	formattest.Equal(t, "stated cost", stated, format.Dollars(0.15907735))
	formattest.Equal(t, "the subagent is a sidecar", threads["ses_d4e4fa8f7ffehxwmy32kKoU2mY"].Sidecar, false)
	formattest.Equal(t, "its copy is a sidecar", threads["ses_d4e4f95f1ffeBe8ZQ363mEBdnN"].Sidecar, true)
}

func TestADatabaseIsKnownByItsTablesItsReleaseOrItsName(t *testing.T) {
	const dropTables, oldRelease = "DROP TABLE kilo_board; DROP TABLE kilo_board_message;", "UPDATE session SET version = '1.19.5';"
	for _, tc := range []struct {
		file, edit string
		want       format.Claim
	}{
		{"copy.db", oldRelease, format.ByContent},
		{"copy.db", dropTables, format.ByContent},
		{"kilo-beta.db", dropTables + oldRelease, format.ByPath},
		{"copy.db", dropTables + oldRelease, format.Unclaimed},
	} {
		path := formattest.CopyDatabase(t, "kilo-tools", database, tc.file)
		formattest.Execute(t, path, tc.edit)
		formattest.Equal(t, tc.file+" after "+tc.edit, claims(formattest.DatabaseProbe(path)), tc.want)
	}
}

func TestAnExportIsKnownByItsRelease(t *testing.T) {
	for head, want := range map[string]format.Claim{
		`{"info": {"id": "ses_1", "version": "7.7.9"}`:                            format.ByContent,
		`{"info":{"id":"ses_1","version":"1.19.5","title":"\"version\":\"7.1\""}`: format.Unclaimed,
		`{"info":{"id":"ses_1","version":"1.19.5"},"input":{"version":"7.1.0"}`:   format.Unclaimed,
	} {
		formattest.Equal(t, head, claims(format.Probe{Head: []byte(head)}), want)
	}
}

func TestFoldersAndSecrets(t *testing.T) {
	top := t.TempDir()
	env := map[string]string{"XDG_DATA_HOME": top, "KILO_DB": "work.sqlite"}
	roots := Agent().Roots(format.Home{Getenv: func(name string) string { return env[name] }})
	formattest.Equal(t, "roots", roots, []string{filepath.Join(top, "kilo"), filepath.Join(top, "kilo", "work.sqlite")})
	for file, want := range map[string]bool{"share/kilo/auth.json": true, ".config/kilo": true, "share/kilo/kilo.db": false} {
		formattest.Equal(t, file, Agent().Ignores("/h/"+file), want)
	}
}
