package scan

import (
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A clumsyParser adds a call for each record, and makes the mistake that a record names.
type clumsyParser struct{ thread *transcript.Thread }

func (clumsyParser) Decode(c *jsonl.Cursor, mistake *string) error {
	if *mistake = format.TextField(c.Raw(), "mistake"); *mistake == "decode" {
		panic("private text")
	}
	return nil
}

func (p clumsyParser) Fold(mistake *string, _ int) {
	t, call := p.thread, transcript.Call{Turn: transcript.None}
	switch *mistake {
	case "fold":
		t.Turns[0].End++
	case "index":
		call.Turn = 5
	case "save":
		t.Origin = *mistake
	}
	t.Calls = append(t.Calls, call)
}

func (p clumsyParser) Save() ([]byte, error) {
	if p.thread.Origin != "" {
		panic("private text")
	}
	return nil, nil
}

func TestAParsersMistakeIsAWarning(t *testing.T) {
	begin := func(_ format.Source, into *transcript.Transcript, _ []byte) (format.Parser[string], error) {
		into.Threads = []*transcript.Thread{{Settings: []transcript.Setting{{}}}}
		return clumsyParser{into.Threads[0]}, nil
	}
	s := New([]format.Agent{{Formats: []format.Format{{Recognises: func(format.Probe) bool { return true }, Records: format.Parse[string](begin)}}}}, 1)
	read := func(mistake string) (Result, error) {
		return s.Read(t.Context(), format.Source{Path: "a.jsonl"}, strings.NewReader("{}\n{\"mistake\":\""+mistake+"\"}\n{}\n"))
	}
	for mistake, calls := range map[string]int{"decode": 2, "fold": 2, "index": 3} {
		res, err := read(mistake)
		if err != nil {
			t.Fatalf("%s: %v", mistake, err)
		}
		thread, problems := res.Transcript.Threads[0], res.Transcript.Problems
		if len(problems) != 1 || !strings.Contains(problems[0].Message, format.ErrParser.Error()) || strings.Contains(problems[0].Message, "private") {
			t.Errorf("%s gives %+v", mistake, problems)
		}
		if len(thread.Calls) != calls || thread.Validate() != nil || mistake == "index" && res.Checkpoint.Resumable {
			t.Errorf("%s leaves %d calls, %v and %+v", mistake, len(thread.Calls), thread.Validate(), res.Checkpoint)
		}
	}
	if _, err := read("save"); err == nil || strings.Contains(err.Error(), "private") {
		t.Errorf("save gives %v", err)
	}
}
