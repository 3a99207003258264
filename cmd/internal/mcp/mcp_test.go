package mcp

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/convo/convo/cmd/internal/query"
)

func TestNoOfferedParameterChoosesWhatIsReadOrWritten(t *testing.T) {
	namesPlace := regexp.MustCompile("`(FILE|PATH|DIR|FOLDER|URL)`")
	usersOwn := namesOf(slices.Concat(query.SourceParams(), query.GlobalParams(), []query.Param{query.FormatParam()}))
	for _, r := range query.Reports() {
		for _, p := range offered(&r) {
			if namesPlace.MatchString(p.Usage) || slices.Contains(usersOwn, p.Name) || slices.Contains([]string{nameArgument, lineArgument, helpArgument}, p.Name) {
				t.Errorf("%s offers %s to a model", r.Name, p.Name)
			}
		}
	}
}

func TestReadingOnGivesEveryLineOnce(t *testing.T) {
	const heading, rows = "| Row | Text |", 300
	text := "Title\n\n" + heading + "\n"
	for row := range rows {
		text += fmt.Sprintf("| %d | %s |\n", row, strings.Repeat("é", row))
	}
	text += "\n" + strings.Repeat("語", 4000) + "\n\nThe footnote."
	row, next := regexp.MustCompile(`(?m)^\| (\d+) `), regexp.MustCompile(`"from-line": (\d+)\.$`)
	seen, wide := 0, 0
	for line := 1; line > 0; {
		part, err := excerpt(text, line)
		if err != nil || len(part) >= 8000 || !utf8.ValidString(part) || !strings.Contains(part, "The footnote.") {
			t.Fatalf("from line %d: %v, %d bytes:\n%s", line, err, len(part), part)
		}
		head, _, _ := strings.Cut(part, "\n[lines ")
		for _, found := range row.FindAllStringSubmatch(head, -1) {
			if found[1] != strconv.Itoa(seen) || !strings.Contains(head, heading) {
				t.Fatalf("row %d must follow, under its heading:\n%s", seen, part)
			}
			seen++
		}
		wide, line = wide+strings.Count(head, "語"), 0
		if found := next.FindStringSubmatch(part); found != nil {
			line, _ = strconv.Atoi(found[1])
		}
	}
	if seen != rows || wide != 4000 {
		t.Errorf("got %d rows and %d characters of the long line", seen, wide)
	}
}
