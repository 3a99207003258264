package parse

import (
	"path/filepath"
	"testing"
)

func TestACutDocumentIsWarnedOfIfItIsAnAgents(t *testing.T) {
	t.Parallel()
	const result = `{"duration_api_ms":3402,"stop_reason":"end_turn","session_id":"s","total_cost_usd":0.1,"usage":{"inp`
	for _, test := range []struct{ name, text, want string }{
		{"a.json", result, "incomplete"},
		{"a.json", result[:30], "incomplete"},
		{"a.json", result + "\n", "incomplete"},
		{"a.json", result[:24] + "\n", "incomplete"},
		{"a.log", "a banner\n" + result, "incomplete"},
		{"a.json", `{"type":"result","subtype":"success","is_error":false,"result":"A long ans`, "incomplete"},
		{"a.json", `[{"type":"system","subtype":"init","session_id":"s","tools":["Ba`, "incomplete"},
		{"a.json", `{"type":"thread.started","thread_id":"t"`, "incomplete"},
		{"a.jsonl", result, ""},
		{"a.json", `{"name":"app","session_id":"s","uuid":"u","vers`, ""},
		{"a.json", `{"duration_api_ms":3402,"session_id":"s","total_cost_usd":0.1}`, ""},
	} {
		w, got := newWorld(t), ""
		w.write(filepath.Join(w.home, test.name), test.text)
		for _, read := range w.loadWith(Options{Paths: []string{w.home}}) {
			for _, problem := range read.Problems {
				got += problem.Kind
			}
		}
		if got != test.want {
			t.Errorf("%s with %s warns %q, want %q", test.name, test.text, got, test.want)
		}
	}
}
