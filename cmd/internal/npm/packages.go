package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	json "github.com/goccy/go-json"
)

//go:embed launcher.js
var launcher []byte

const (
	// distFolder is where GoReleaser writes.
	distFolder   = "dist"
	launcherFile = "launcher.js"
	// mainFolder has the package that users install. A platform's folder is named like linux-x64.
	mainFolder = "main"
)

// A release is one version of all the packages.
type release struct {
	name, repository, version string
}

// An artifact is an entry in GoReleaser's list of what it made.
type artifact struct {
	Type string `json:"type"`
	Path string `json:"path"`
	OS   string `json:"goos"`
	Arch string `json:"goarch"`
}

// A manifest is a package.json.
type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	License     string            `json:"license"`
	Repository  string            `json:"repository,omitempty"`
	Bin         map[string]string `json:"bin,omitempty"`
	Engines     map[string]string `json:"engines,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	// Unplugged makes Yarn unpack the package, as a program cannot run from inside a zip file.
	Unplugged bool `json:"preferUnplugged,omitempty"`
	Publish   struct {
		Access string `json:"access"`
		Tag    string `json:"tag"`
	} `json:"publishConfig"`
}

// assemble writes a folder for each package under dist/npm, in place of any that are there.
func (r *release) assemble() error {
	if r.name == "" {
		return errors.New("give the name of the package with -name")
	}
	var artifacts []artifact
	var metadata struct {
		Version string `json:"version"`
	}
	if err := cmp.Or(readBuildFile("metadata.json", &metadata), readBuildFile("artifacts.json", &artifacts)); err != nil {
		return err
	}
	r.version = metadata.Version
	if err := os.RemoveAll(packageFolder("")); err != nil {
		return err
	}
	platforms := map[string]string{}
	for _, a := range artifacts {
		if a.Type != "Binary" {
			continue
		}
		name, err := r.writePlatform(a)
		if err != nil {
			return err
		}
		platforms[name] = r.version
	}
	if len(platforms) == 0 {
		return errors.New("the build in dist has no programs")
	}
	return r.writeMain(platforms)
}

func readBuildFile[T any](name string, into *T) error {
	data, err := os.ReadFile(filepath.Join(distFolder, name))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read GoReleaser's %s, so run it first: %w", name, err)
	}
	return nil
}

// writePlatform returns the name of the package that it wrote.
func (r *release) writePlatform(program artifact) (string, error) {
	system := map[string]string{"linux": "linux", "darwin": "darwin", "windows": "win32"}[program.OS]
	processor := map[string]string{"amd64": "x64", "arm64": "arm64"}[program.Arch]
	if system == "" || processor == "" {
		return "", fmt.Errorf("no name is known for %s/%s in Node", program.OS, program.Arch)
	}
	platform := system + "-" + processor
	m := r.manifest(r.name+"-"+platform, fmt.Sprintf("The convo program for %s. Install %s instead.", platform, r.name))
	m.OS, m.CPU, m.Unplugged = []string{system}, []string{processor}, true
	folder := packageFolder(platform)
	if err := writePackage(folder, m); err != nil {
		return "", err
	}
	return m.Name, copyInto(folder, program.Path, 0o755)
}

func (r *release) writeMain(platforms map[string]string) error {
	m := r.manifest(r.name, "A profiler for what coding agents spend")
	m.Bin, m.Engines, m.Optional = map[string]string{"convo": launcherFile}, map[string]string{"node": ">=18"}, platforms
	folder := packageFolder(mainFolder)
	if err := writePackage(folder, m); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, launcherFile), launcher, 0o755),
		copyInto(folder, "README.md", 0o644),
		// The manual credits the sources of the embedded prices.
		os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs")),
	)
}

func (r *release) manifest(name, description string) *manifest {
	m := &manifest{Name: name, Version: r.version, Description: description, License: "MIT", Repository: r.repository}
	m.Publish.Access, m.Publish.Tag = "public", "latest"
	// A version such as 1.2.0-rc.1 must not reach those who ask for no version.
	if strings.Contains(r.version, "-") {
		m.Publish.Tag = "next"
	}
	return m
}

func packageFolder(name string) string { return filepath.Join(distFolder, "npm", name) }

// writePackage makes a folder with the files that every package has.
func writePackage(folder string, m *manifest) error {
	data, err := json.MarshalIndentWithOption(m, "", "  ", json.DisableHTMLEscape())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(folder, "package.json"), append(data, '\n'), 0o644), copyInto(folder, "LICENSE", 0o644))
}

func copyInto(folder, file string, mode os.FileMode) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, filepath.Base(file)), data, mode)
}
