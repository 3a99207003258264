package claude

import (
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/convo/convo/parse/internal/format"
)

const defaultRetentionDays = 30

// retention gives the clean-up period of each configuration folder that has transcripts.
func retention(home format.Home) []format.Retention {
	var periods []format.Retention
	for _, root := range roots(home) {
		if _, err := os.Stat(root); err == nil && filepath.Base(root) == "projects" {
			file := filepath.Join(filepath.Dir(root), "settings.json")
			periods = append(periods, format.Retention{Days: retentionDays(file), Setting: "cleanupPeriodDays", File: file})
		}
	}
	return periods
}

// retentionDays takes the default where the settings cannot be read, which is the cautious answer.
func retentionDays(file string) int {
	var settings struct {
		Days *int `json:"cleanupPeriodDays"`
	}
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return defaultRetentionDays
	}
	data, err := os.ReadFile(file)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil || format.Unmarshal(data, &settings) != nil || settings.Days == nil || *settings.Days < 0 {
		return defaultRetentionDays
	}
	return *settings.Days
}
