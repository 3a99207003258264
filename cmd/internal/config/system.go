package config

import (
	"path/filepath"
)

// A System is the machine that convo runs on, as far as its folders go.
type System struct {
	// Home is the user's home folder, or empty if there is none.
	Home string
	// OS is a value of runtime.GOOS.
	OS     string
	Getenv func(string) string
}

// ConfigFile returns where config.toml belongs, or "" if the user has no config folder.
func (s System) ConfigFile() string {
	return under(s.folder("XDG_CONFIG_HOME", ".config", "APPDATA", "AppData/Roaming"), "convo", "config.toml")
}

// DataDir returns the folder for the history and downloaded prices, or "" if the user has none.
func (s System) DataDir() string {
	if dir := s.Getenv("CONVO_DATA_DIR"); dir != "" {
		return dir
	}
	return under(s.folder("XDG_DATA_HOME", ".local/share", "LOCALAPPDATA", "AppData/Local"), "convo")
}

// folder honours an XDG variable on every system. As that standard asks, a relative one is ignored.
func (s System) folder(xdgVariable, unixDefault, windowsVariable, windowsDefault string) string {
	if dir := s.Getenv(xdgVariable); filepath.IsAbs(dir) {
		return dir
	}
	switch s.OS {
	case "windows":
		if dir := s.Getenv(windowsVariable); dir != "" {
			return dir
		}
		return under(s.Home, windowsDefault)
	case "darwin":
		return under(s.Home, "Library", "Application Support")
	}
	return under(s.Home, unixDefault)
}

// under is empty if dir is, so that a missing home never turns into the working folder.
func under(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}
