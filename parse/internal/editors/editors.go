// Package editors finds the folders of VS Code and of the editors that are built on it. Their own chat
// and the agents that run in them as extensions keep sessions there.
package editors

import (
	"path/filepath"

	"github.com/convo/convo/parse/internal/format"
)

// Code returns the User folder of each edition of VS Code, and of its server for remote work.
func Code(home format.Home) []string {
	if home.Dir == "" {
		return nil
	}
	return append(userFolders(home, "Code", "Code - Insiders", "VSCodium"), filepath.Join(home.Dir, ".vscode-server", "data", "User"))
}

// Storage returns a folder of an extension's storage in each editor that may run the extension.
func Storage(home format.Home, extension, folder string) []string {
	if home.Dir == "" {
		return nil
	}
	folders := append(Code(home), userFolders(home, "Cursor", "Windsurf")...)
	for i, user := range folders {
		folders[i] = filepath.Join(user, "globalStorage", extension, folder)
	}
	return folders
}

func userFolders(home format.Home, editors ...string) (folders []string) {
	apps := home.Apps("XDG_CONFIG_HOME", ".config")
	for _, editor := range editors {
		folders = append(folders, filepath.Join(apps, editor, "User"))
	}
	return folders
}
