package format

import (
	"bytes"
	"strings"
)

// Extension returns the lower-case extension of a path from any system, with its dot. A name
// without one, such as Makefile, gives "".
func Extension(path []byte) string {
	const longest = 12
	name := path[bytes.LastIndexAny(path, `/\`)+1:]
	dot := bytes.LastIndexByte(name, '.')
	if dot < 0 || dot == len(name)-1 || len(name)-dot > longest {
		return ""
	}
	return strings.ToLower(string(name[dot:]))
}

// MCPServer returns the server in a tool's name of the form mcp__<server>__<tool>, or "".
func MCPServer(tool string) string {
	rest, ok := strings.CutPrefix(tool, "mcp__")
	if !ok {
		return ""
	}
	server, _, _ := strings.Cut(rest, "__")
	return server
}
