package cmd

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	tagOnPage    = regexp.MustCompile(`(?s)<style>.*?</style>|<script>.*?</script>|<[^>]*>`)
	anchorOnPage = regexp.MustCompile(` id="([^"]*)"`)
	linkOnPage   = regexp.MustCompile(` href="#([^"]*)"`)
)

// wordsOnPage returns what a page says, with one space wherever it has tags or white space.
func wordsOnPage(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tagOnPage.ReplaceAllString(page, " "))), " ")
}

func TestPagesNameNoTranscriptAndNoHome(t *testing.T) {
	home, folder := writeMarked(t)
	for _, command := range everyReport() {
		page := succeed(t, Env{Home: home}, slices.Concat(command, []string{folder, "--format", "html"})...)
		for _, private := range []string{"MARKhome", "MARKfolder", "MARKsource"} {
			if strings.Contains(page, private) {
				t.Errorf("the page of %v holds %s", command, private)
			}
		}
		if !strings.Contains(page, "a source has damaged records") {
			t.Errorf("the page of %v does not warn of the damaged line", command)
		}
		if command[0] == "results" && (!strings.Contains(page, "cat MARKcommand ~/notes") || !strings.Contains(page, "/etc/MARKpath.go")) {
			t.Errorf("the page lacks what the tools worked on: %s", wordsOnPage(page))
		}
	}
}

// writeSessions returns a folder of sessions that cost 1, 2, 3... cents, each in a project of its own.
func writeSessions(t *testing.T, count int) string {
	t.Helper()
	exchanges := make([]exchange, count)
	for i := range exchanges {
		name := fmt.Sprintf("%08d", i+1)
		exchanges[i] = exchange{session: name, project: "p" + name, time: "2026-12-01T10:00:00Z", prompt: "Prompt " + name, cents: i + 1}
	}
	return writeExchanges(t, exchanges...)
}

func TestAPageHasEveryRow(t *testing.T) {
	folder := writeSessions(t, 30)
	for command, want := range map[string]int{"sessions": 30, "turns": 30, "calls": 30, "stats --by project": 30, "sessions --top 3": 3} {
		page := succeed(t, Env{}, append(strings.Fields(command), folder, "--format", "html")...)
		rows, _, _ := strings.Cut(page, "</tbody>")
		if got := strings.Count(rows, "<tr><td"); got != want {
			t.Errorf("%s has %d rows, want %d", command, got, want)
		}
	}
}

func TestEveryLinkLeadsToOneSubpage(t *testing.T) {
	for source, sessions := range map[string]int{"--demo": 0, writeSessions(t, 60): 50} {
		page := succeed(t, Env{}, "stats", source, "--format", "html")
		anchors, linked := map[string]int{}, map[string]bool{}
		for _, match := range anchorOnPage.FindAllStringSubmatch(page, -1) {
			anchors[match[1]]++
		}
		for _, match := range linkOnPage.FindAllStringSubmatch(page, -1) {
			if linked[match[1]] = true; anchors[match[1]] != 1 {
				t.Errorf("%d subpages are called %s", anchors[match[1]], match[1])
			}
		}
		if len(linked) != len(anchors) {
			t.Errorf("links lead to %d of %d subpages", len(linked), len(anchors))
		}
		if got := strings.Count(page, ` id="session-`); sessions > 0 && (got != sessions || strings.Contains(page, "Prompt 00000010</h1>")) {
			t.Errorf("%d sessions have a subpage, want the top %d", got, sessions)
		}
	}
}

// exportTeam returns the exports of three people, who spent $7 in November and $13 in December.
func exportTeam(t *testing.T) []string {
	t.Helper()
	const november, december = "2026-11-03T10:00:00Z", "2026-12-02T10:00:00Z"
	folder := writeExchanges(t,
		exchange{session: "a1", project: "shop", branch: "main", time: november, cents: 100},
		exchange{session: "a2", project: "shop", branch: "fix/cart", time: december, cents: 600},
		exchange{session: "a3", project: "site", branch: "main", time: december, cents: 200},
		exchange{session: "b1", project: "site", branch: "main", time: november, cents: 400},
		exchange{session: "b2", project: "site", branch: "main", time: december, cents: 500},
		exchange{session: "c1", project: "docs", branch: "main", time: november, cents: 200},
	)
	const link = `{"type":"pr-link","sessionId":"a2","prNumber":65,"prRepository":"acme/shop","timestamp":"2026-12-02T10:01:00Z"}` + "\n"
	linked := saveAs(t, "a2.jsonl", readText(t, folder+"/a2.jsonl")+link)
	return []string{
		exportTo(t, Env{}, folder+"/a1.jsonl", linked, folder+"/a3.jsonl", "--user", "first"),
		exportTo(t, Env{}, folder+"/b1.jsonl", folder+"/b2.jsonl", "--user", "second"),
		exportTo(t, Env{}, folder+"/c1.jsonl", "--user", "third"),
	}
}

func afterDecember() Env {
	return Env{Now: func() time.Time { return time.Date(2027, time.January, 5, 0, 0, 0, 0, time.UTC) }}
}

func TestTheOverviewOfATeamIsWholeWithCompare(t *testing.T) {
	args := slices.Concat([]string{"stats", "--since", "2026-12", "--until", "2026-12", "--compare", "previous", "--format", "html"}, exportTeam(t))
	front, _, _ := strings.Cut(succeed(t, afterDecember(), args...), "</main>")
	words := wordsOnPage(front)
	for _, want := range []string{
		"Dec 1–31, 2026, against Nov 1–30, 2026", "+$6.00 against $7.00", "rose 86%", "Calls per turn",
		"first shop (75%) 2 $8.00 $1.00 +$7.00 +700%", "second site (100%) 1 $5.00 $4.00 +$1.00 +25%", "third – 0 $0.00 $2.00 -$2.00 -100%",
		"site $7.00 $4.00 +$3.00", "#65 shop first $6.00", "$7.00 belongs to no pull request", "msg >99% $13.00 +$6.00",
		"Forecast for December 2026 The month is over. It cost $13.00", "Cost by day", "Work on claude-sonnet", "Most expensive sessions",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("the page lacks %q: %s", want, words)
		}
	}
}

func TestASnippetOnAPageHoldsNoPartOfAHome(t *testing.T) {
	for depth := range 20 {
		path := "/home/someone/" + strings.Repeat("dir/", depth) + "cart.go"
		folder := writeExchanges(t, exchange{session: "s", project: "p", time: "2026-12-01T10:00:00Z", prompt: "Please open " + path, cents: 1})
		if words := wordsOnPage(succeed(t, Env{}, "search", "cart", folder, "--format", "html")); !strings.Contains(words, strings.Replace(path, "/home/someone", "~", 1)) {
			t.Errorf("%s is shown as: %s", path, words)
		}
	}
}
