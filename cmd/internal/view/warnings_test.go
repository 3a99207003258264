package view

import (
	"strings"
	"testing"

	"github.com/convo/convo/analyze"
)

func TestMissingSubagentsTakeOneLine(t *testing.T) {
	t.Parallel()
	missing := func(path string, count int) analyze.Warning {
		return analyze.Warning{Kind: analyze.MissingSubagent, Message: "not found", Path: path, Count: count}
	}
	for want, warnings := range map[string][]analyze.Warning{
		"a.jsonl: not found":                            {missing("a.jsonl", 1)},
		"a.jsonl and 2 more files: not found (7 times)": {missing("a.jsonl", 1), missing("b.jsonl", 2), missing("c.jsonl", 4)},
	} {
		if got := strings.Join(WarningSummary(warnings), "\n"); got != "warning: "+want {
			t.Errorf("got %q, want the warning %q", got, want)
		}
	}
}
