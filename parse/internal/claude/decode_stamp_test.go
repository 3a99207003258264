package claude

import (
	"fmt"
	"testing"

	"github.com/convo/convo/parse/internal/jsonl"
)

func TestAStampIsReusedOnlyWhereItRepeats(t *testing.T) {
	const start = `{"type":"summary","userType":"external",`
	var r record
	for _, line := range []struct{ rest, want string }{
		{`"entrypoint":"cli","cwd":"/a","sessionId":"s","version":"1","gitBranch":"main"}`, "cli /a s 1 main"},
		{`"entrypoint":"cli","cwd":"/a","sessionId":"s","version":"1","gitBranch":"main","slug":"x"}`, "cli /a s 1 main"},
		{`"entrypoint":"cli","cwd":"/a","sessionId":"s","version":"1","gitBranch":"main2"}`, "cli /a s 1 main2"},
		{`"cwd":"C:\\b","sessionId":"t","version":"2","gitBranch":"caf\u00e9"}`, ` C:\b t 2 café`},
		{`"cwd":"C:\\b","sessionId":"t","version":"2","gitBranch":"caf\u00e9"}`, ` C:\b t 2 café`},
		{`"cwd":"/c","sessionId":"u","version":"3","gitBranch":null}`, " /c u 3 "},
		{`"gitBranch":"dev", "sessionId":"v"}`, "  v  dev"},
	} {
		data := []byte(start + line.rest)
		c := jsonl.NewCursor(data)
		if err := new(parser).Decode(c, &r); err != nil || c.Err() != nil || c.Offset() != len(data) {
			t.Fatalf("%s: %v, %v at %d", data, err, c.Err(), c.Offset())
		}
		if got := fmt.Sprintf("%s %s %s %s %s", r.entrypoint, r.cwd, r.session, r.version, r.branch); got != line.want {
			t.Errorf("%s gave %q, want %q", data, got, line.want)
		}
		// The scanner reuses a line's bytes too.
		clear(data)
	}
}
