package search

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func snippetIn(t *testing.T, pattern string, isExpression bool, kind transcript.MessageKind, text string) string {
	t.Helper()
	p, err := Compile(pattern, isExpression)
	if err != nil {
		t.Fatal(err)
	}
	return p.Snippet(transcript.Message{Kind: kind, Text: text})
}

func TestATextIsFoundWhereARegularExpressionFindsIt(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aAkK\u212Asſσς ΣéÉ*.\n")
	draw := func(length int) string {
		runes := make([]rune, length)
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(runes)
	}
	for range 3000 {
		wanted, text := draw(1+random.IntN(3)), draw(random.IntN(60))
		want := regexp.MustCompile("(?i)" + regexp.QuoteMeta(wanted)).FindStringIndex(text)
		if from, to, found := newLiteral(wanted).index(text); found != (want != nil) || found && (from != want[0] || to != want[1]) {
			t.Fatalf("%q in %q: got %d to %d (%v), want %v", wanted, text, from, to, found, want)
		}
	}
}

func TestCluesLoseNoMatch(t *testing.T) {
	for expression, text := range map[string]string{
		`colou?r`: "COLOR", `cat|dog`: "a Dog", `(ab)*c`: "c", `x(yy|z+)\d`: "xz1", `long|\d`: "7", `(never){0}x`: "x", `a\*+b`: "a**b", `^`: "any",
	} {
		if snippetIn(t, expression, true, transcript.MessagePrompt, text) != text {
			t.Errorf("%s is not found in %q", expression, text)
		}
	}
}

func TestASnippetIsTheMatchAmongItsWords(t *testing.T) {
	for _, length := range []int{0, 32, 256, 20000} {
		text := strings.Repeat("word ", length) + "the\n\tNeedle" + strings.Repeat(" more", 5000)
		got := snippetIn(t, "needle", false, transcript.MessagePrompt, text)
		if !strings.Contains(got, "the Needle more") || !strings.HasSuffix(got, "more…") || strings.HasPrefix(got, "…word") != (length > 0) || len(got) > 130 {
			t.Errorf("after %d words: %q", length, got)
		}
		if got := snippetIn(t, `word $`, true, transcript.MessagePrompt, text); got != "" {
			t.Errorf("after %d words, a cut was taken for the end: %q", length, got)
		}
	}
}

func TestEscapesInAToolsArgumentsAreDecoded(t *testing.T) {
	const arguments = `{"command":"echo \"caf\u00e9\" > C:\\tmp \ud83d\ude00 \q"}`
	for _, wanted := range []string{`"CAFÉ"`, `c:\tmp`, "😀", `\"caf`, `\q`} {
		if snippetIn(t, wanted, false, transcript.MessageToolCall, arguments) == "" {
			t.Errorf("%s is not found", wanted)
		}
	}
}

func TestMatchingTellsNothingOfACredential(t *testing.T) {
	const secret = "Zq81hTr5LmW0x"
	for _, lead := range []int{0, 140, 150, 158, 1270, 9000} {
		text := strings.Repeat(" ", lead) + "DB_PASSWORD=" + secret + " is set" + strings.Repeat(" and so on", 2000)
		for _, expression := range []string{secret, "q81", "PASSWORD=Z", `=\w{13} is`} {
			if got := snippetIn(t, expression, true, transcript.MessagePrompt, text); got != "" {
				t.Errorf("at %d, %s matches: %q", lead, expression, got)
			}
		}
		// A wrong guess must match as a right one does.
		for _, expression := range []string{"db_password", "is set", `=(Zq8|\*\*\*)`, `=(Aa1|\*\*\*)`} {
			if got := snippetIn(t, expression, true, transcript.MessagePrompt, text); !strings.Contains(got, "=*** is set") {
				t.Errorf("at %d, %s gives %q", lead, expression, got)
			}
		}
	}
}
