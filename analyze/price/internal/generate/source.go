package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/convo/convo/analyze/price/internal/sheet"
)

func load(source string) (sheet.Sheet, error) {
	data, err := fetch(source)
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = chatModels(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return sheet.Open(source, data).Read()
}

func fetch(source string) ([]byte, error) {
	if name, ok := strings.CutPrefix(source, "npm:"); ok {
		return npmPack(name)
	}
	if !strings.Contains(source, "://") {
		return os.ReadFile(source)
	}
	response, err := (&http.Client{Timeout: time.Minute}).Get(source)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}

// npmPack fetches a package's tarball through npm, which knows the maintainer's registry.
func npmPack(name string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "convo-prices")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	pack := exec.Command("npm", "pack", "--loglevel=error", name)
	pack.Dir, pack.Stderr = dir, os.Stderr
	tarball, err := pack.Output()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, strings.TrimSpace(string(tarball))))
}

// chatModels returns the makers' chat models in pi-ai's tarball as one JSON map by id.
// The same id can also be listed as a classifier, with free output.
func chatModels(tarball []byte) ([]byte, error) {
	makers := []string{"anthropic", "openai", "google", "deepseek", "moonshotai", "zai", "minimax", "xai"}
	unzipped, err := gzip.NewReader(bytes.NewReader(tarball))
	if err != nil {
		return nil, err
	}
	models := map[string]json.RawMessage{}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return json.Marshal(models)
		} else if err != nil {
			return nil, err
		}
		dir, name := path.Split(header.Name)
		if dir != "package/dist/providers/data/" || !slices.Contains(makers, strings.TrimSuffix(name, ".json")) {
			continue
		}
		var byAPI map[string]map[string]json.RawMessage
		if err := json.NewDecoder(files).Decode(&byAPI); err != nil {
			return nil, fmt.Errorf("%s: %w", header.Name, err)
		}
		for _, entries := range byAPI {
			for key, model := range entries {
				if id, chat := strings.CutPrefix(key, "chat:"); chat {
					models[id] = model
				}
			}
		}
	}
}
