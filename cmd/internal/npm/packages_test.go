package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	json "github.com/goccy/go-json"
)

// inBuild moves the test into a repository in which GoReleaser has built a program for each target, such as linux_amd64.
func inBuild(t *testing.T, version, program string, targets ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	files := map[string]string{"LICENSE": "MIT", "README.md": "Read me", "docs/prices.md": "Credits", "dist/metadata.json": `{"version":"` + version + `"}`}
	artifacts := []artifact{{Type: "Archive", Path: "dist/convo.tar.gz", OS: "linux", Arch: "amd64"}}
	for _, target := range targets {
		a := artifact{Type: "Binary", Path: "dist/" + target + "/convo"}
		if a.OS, a.Arch, _ = strings.Cut(target, "_"); a.OS == "windows" {
			a.Path += ".exe"
		}
		artifacts, files[a.Path] = append(artifacts, a), program+"\n# "+target
	}
	list, err := json.Marshal(artifacts)
	must(t, err)
	files["dist/artifacts.json"] = string(list)
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func packageFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(packageFolder(name))
	must(t, err)
	return string(data)
}

func checkManifest(t *testing.T, folder, fields string) {
	t.Helper()
	var got, want map[string]any
	must(t, json.Unmarshal([]byte(packageFile(t, folder+"/package.json")), &got))
	must(t, json.Unmarshal([]byte(fields), &want))
	for field := range want {
		if !reflect.DeepEqual(got[field], want[field]) {
			t.Errorf("%s of %s is %v, want %v", field, folder, got[field], want[field])
		}
	}
}

func TestPackages(t *testing.T) {
	inBuild(t, "1.2.3", "", "darwin_arm64", "windows_amd64")
	r := release{name: "@scope/convo"}
	must(t, r.assemble())
	must(t, r.assemble())

	checkManifest(t, mainFolder, `{"name":"@scope/convo","version":"1.2.3","bin":{"convo":"launcher.js"},"scripts":null,"os":null,
		"optionalDependencies":{"@scope/convo-darwin-arm64":"1.2.3","@scope/convo-win32-x64":"1.2.3"},"publishConfig":{"access":"public","tag":"latest"}}`)
	checkManifest(t, "win32-x64", `{"name":"@scope/convo-win32-x64","version":"1.2.3","os":["win32"],"cpu":["x64"],"scripts":null,"bin":null}`)
	for file, want := range map[string]string{
		"win32-x64/convo.exe": "\n# windows_amd64", "darwin-arm64/convo": "\n# darwin_arm64", "darwin-arm64/LICENSE": "MIT", "main/docs/prices.md": "Credits",
	} {
		if got := packageFile(t, file); got != want {
			t.Errorf("%s holds %q, want %q", file, got, want)
		}
	}
}

func TestAPrereleaseIsNotTheLatest(t *testing.T) {
	inBuild(t, "1.2.3-rc.1", "", "linux_amd64")
	must(t, (&release{name: "convo"}).assemble())
	checkManifest(t, mainFolder, `{"publishConfig":{"access":"public","tag":"next"}}`)
}

func TestRefusals(t *testing.T) {
	for want, test := range map[string]struct {
		name    string
		targets []string
	}{"-name": {"", []string{"linux_amd64"}}, "no programs": {"convo", nil}, "plan9/amd64": {"convo", []string{"plan9_amd64"}}} {
		inBuild(t, "1.2.3", "", test.targets...)
		if err := (&release{name: test.name}).assemble(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
