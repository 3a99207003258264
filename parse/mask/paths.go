package mask

import (
	"path"
	"strings"
)

// WithoutFolders returns the last part of a name that is a path on any system, such as that of a
// local model which its server knows by its file. A name such as "openai/gpt-5" stays whole.
func WithoutFolders(name string) string {
	if !strings.ContainsAny(name, `/\`) || !isFilePath(name) {
		return name
	}
	name = strings.TrimRight(name, `/\`)
	return name[strings.LastIndexAny(name, `/\`)+1:]
}

// isFilePath also tells a path that follows a provider's prefix, as in "openai//models/a" or "mlx/~/a".
func isFilePath(name string) bool {
	start, _, _ := strings.Cut("/"+name, " ")
	for _, sign := range [...]string{`\`, "//", ":/", "/~", "/.", "/$", "/%", "/home/", "/Users/"} {
		if strings.Contains(start, sign) {
			return true
		}
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".gguf", ".ggml", ".bin", ".safetensors", ".onnx", ".pt", ".pth", ".llamafile", ".md", ".sh":
		return true
	}
	return false
}
