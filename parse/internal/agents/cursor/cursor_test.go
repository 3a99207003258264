package cursor

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const heading = "Date;Model;Input (w/ Cache Write);Input (w/o Cache Write);Cache Read;Output Tokens;Total Tokens;Cost\r\n"

func readText(t *testing.T, text string) (calls []transcript.Call, problems string) {
	t.Helper()
	read, err := scan.Bytes(Agent(), format.Source{Path: "-"}, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, thread := range read.Threads {
		calls = append(calls, thread.Calls...)
	}
	for _, p := range read.Problems {
		problems += fmt.Sprintf("%d: %s\n", p.Line, p.Message)
	}
	return calls, problems
}

func TestASavedFileGivesTheSameEvent(t *testing.T) {
	const plain = ";auto;0;1234;2489184;5;2490423;1234.5"
	clean, _ := readText(t, heading+"2026-06-13T16:06:40.246Z"+plain)
	files := []string{
		heading + "2026-06-13T16:06:40.246Z;auto;0,00;1.234;2.489.184;5,0;2,49E+06;1.234,50 $",
		heading + "2026-06-13T16:06:40.246Z;auto;-;1 234;24,89,184;5;2'490'423;$1,234.50\r\n;;;;;;;\r\nTotal;;0;1234;2489184;5;2490423;1234.5",
		"\ufeffsep=|\rUsage in June\r\rcost|output|Model|Date|Cache Read|Input (w/o Cache Write)|Input (w/ Cache Write)\r1234,5|5|auto|2026-06-13 16:06|2,489184E+06|1234|0",
		strings.ReplaceAll(heading+"2026-06-13 16:06:40"+plain+"\n"+heading+"2026-06-13 16:06:40"+plain, ";", "\t"),
	}
	for _, date := range []string{
		"13.06.2026 16:06", "6/13/26 4:06:40 PM", "13/06/2026, 16:06:40", "2026/6/13 16:06:40,246", "13-Jun-26 16:06", "June 13, 2026 4:06 pm",
		"2026-06-13T18:06:40+02:00", "2026-06-13 11:06:40 -05", "46186,6713",
	} {
		files = append(files, heading+date+plain)
	}
	for _, file := range files {
		calls, problems := readText(t, file)
		if len(calls) != 1 || problems != "" {
			t.Errorf("%q gives %d events, and %s", file, len(calls), problems)
			continue
		}
		got, minute := calls[0], time.UnixMilli(int64(calls[0].Time)).UTC().Format("2006-01-02 15:04")
		if got.Key != clean[0].Key || minute != "2026-06-13 16:06" || got.Stated != 12345*transcript.Dollar/10 ||
			got.Usage != (transcript.Usage{Input: 1234, CacheRead: 2489184, Output: 5}) {
			t.Errorf("%q gives %+v", file, got)
		}
	}
}

func TestWhatIsAmbiguousOrDamagedIsNamed(t *testing.T) {
	const date = "2026-06-13T16:06:40Z"
	for rows, want := range map[string]struct {
		events  int
		problem string
	}{
		"01/06/2026 10:00;auto;0;1;0;1;2;0,01":                                  {0, "2: the date 01/06/2026 is ambiguous"},
		"01/06/2026 10:00;auto;0;1;0;1;2;0,01\n13/06/2026 10:00;auto;0;1;0;1;2": {2, ""},
		"2026-06-13;auto;0;1;0;1;2;0,01":                                        {1, "2: the Date has lost its time of day"},
		"soon;auto;0;1;0;1;2;0,01":                                              {1, "2: the Date is not like"},
		date + ";auto;0;1;0;1;2;1.234":                                          {1, "2: a Cost such as 1.234"},
		date + ";auto;0;1;2,49E+06;1;;0,01":                                     {0, "2: Cache Read has lost digits"},
		date + ";auto;0;-1;0;1;0;0,01":                                          {0, "2: Input (w/o Cache Write) is not a whole number"},
		date + ";auto;0;1;0;1;3;0,01":                                           {1, "2: the four counts do not add up"},
		date + ";auto;0;1;0;1;2;0;01":                                           {0, "2: the row has more cells"},
		date + ";\"auto;0;1\n" + date + ";auto;0;1;0;1;2;Free":                  {1, "2: the row has a quote"},
		date + ";auto;;;;;;0,04":                                                {0, "2: a row states a cost and no tokens"},
		date + ";auto;0;1;0;1;2;-\n2026-06-13T16:06:41Z;auto;0;1;0;1;2;-":       {2, ""},
		"Date;Model;Input (w/o Cache Write)":                                    {0, `0: cannot be read to its end: the header on line 2 lacks the column "Input (w/ Cache Write)"`},
	} {
		calls, problems := readText(t, heading+rows)
		if len(calls) != want.events || !strings.HasPrefix(problems, want.problem) || want.problem == "" && (problems != "" || calls[0].Key == calls[1].Key) {
			t.Errorf("%q gives %d events, and %q", rows, len(calls), problems)
		}
	}
}

func TestOnlyAnExportIsRecognised(t *testing.T) {
	for _, other := range []string{"Date,Model,Cost\n", `[{"text":"x,Date,Model,Input (w/o Cache Write),y"}]`, "Date,Kind,Model,Tokens\n"} {
		if recognises(format.Probe{Head: []byte(other)}) {
			t.Errorf("%q is taken for an export", other)
		}
	}
}

func TestEffort(t *testing.T) {
	for model, want := range map[string]string{"claude-4.5-opus-high-thinking": "high", "gpt-5-extra-high": "extra-high", "gpt-5.1-codex-max": ""} {
		if got := effortOf(model); got != want {
			t.Errorf("%s has the effort %q", model, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Agent(), append(formattest.Files(f, Agent(), "cursor-exports", "Downloads"), []byte(heading+"6/13/26 4:06 PM +01;auto;0;1.234;1E+0;5;;0,5"))...)
}
