package cmd

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/convo/convo/cmd/internal/testtool"
)

var (
	pagesOf     = flag.String("pages-of", "--demo", "make the browser test's pages from this `path`")
	screenshots = flag.String("screenshots", "", "keep pictures of the pages in this `folder`")
)

// A browser is one tab, and all that it has complained of or asked for.
type browser struct {
	context.Context
	mutex  sync.Mutex
	faults []string
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testtool.Find(t, "chromium", "chromium-browser", "google-chrome")), chromedp.UserDataDir(t.TempDir()),
		chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Env("HOME=" + t.TempDir()),
	}
	for _, feature := range []string{"quic", "background-networking", "component-update", "sync", "dev-shm-usage"} {
		options = append(options, chromedp.Flag("disable-"+feature, true))
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, _ = chromedp.NewContext(ctx)
	// A browser that is asked to close has stopped writing to its folder by the time that is removed.
	t.Cleanup(func() { _ = chromedp.Cancel(ctx) })

	b := &browser{Context: ctx}
	b.do(t, chromedp.Navigate("about:blank"))
	if err := chromedp.Listen(ctx, b.note); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *browser) note(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Type != network.ResourceTypeDocument && !strings.HasPrefix(e.Request.URL, "data:") {
			b.faults = append(b.faults, "asked for "+e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.faults = append(b.faults, "logged "+e.Entry.Text)
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
		b.faults = append(b.faults, "ran a script")
	}
}

func (b *browser) takeFaults() (faults []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	faults, b.faults = b.faults, nil
	return faults
}

func (b *browser) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(b, steps...); err != nil {
		t.Fatal(err)
	}
}

func evaluate[T any](t *testing.T, b *browser, expression string) T {
	t.Helper()
	value, err := chromedp.Run(b, chromedp.Evaluate[T](expression))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b *browser) open(t *testing.T, page string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	b.do(t, chromedp.Navigate("file:///"+strings.TrimPrefix(filepath.ToSlash(path), "/")))
}

// look sets the screen, checks that the page fits it, and returns the page's colour.
func (b *browser) look(t *testing.T, width int64, scheme string) string {
	t.Helper()
	b.do(t, chromedp.EmulateViewport(width, 800))
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b, emulation.SetEmulatedMedia, media); err != nil {
		t.Fatal(err)
	}
	const tooWide = `[...document.querySelectorAll("html, section, .table, .row")].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 60))`
	if wide := evaluate[[]string](t, b, tooWide); len(wide) > 0 {
		t.Errorf("at %d pixels these overflow: %q", width, wide)
	}
	return evaluate[string](t, b, `getComputedStyle(document.body).backgroundColor`)
}

// lookAtPrint returns the colour on which the page is printed in dark mode.
func (b *browser) lookAtPrint(t *testing.T) string {
	t.Helper()
	media := emulation.SetEmulatedMediaParams{Media: "print", Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	if _, err := chromedp.Call(b, emulation.SetEmulatedMedia, media); err != nil {
		t.Fatal(err)
	}
	return evaluate[string](t, b, `getComputedStyle(document.querySelector("section")).backgroundColor`)
}

func (b *browser) photograph(t *testing.T, name string) {
	t.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, filepath.Base(t.Name())+"-"+name+".png"), picture, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// clickThrough opens the first fold of each card with the mouse.
func (b *browser) clickThrough(t *testing.T) {
	t.Helper()
	count := evaluate[int](t, b, `[...document.querySelectorAll("main details:first-of-type")].map((e, i) => e.id = "fold" + i).length`)
	if count < 3 {
		t.Errorf("only %d cards have something to open", count)
	}
	for i := range count {
		visible := fmt.Sprintf(`document.querySelector("#fold%d > .loose").checkVisibility()`, i)
		before := evaluate[bool](t, b, visible)
		b.do(t, chromedp.Click(fmt.Sprintf("#fold%d > summary", i)))
		if before || !evaluate[bool](t, b, visible) {
			t.Errorf("a click did not open fold %d", i)
		}
	}
}

// lookAtSubpages checks that the first subpage of each kind fits a phone, and goes back to the front.
func (b *browser) lookAtSubpages(t *testing.T) {
	t.Helper()
	const firsts = `[...Map.groupBy(document.querySelectorAll("article"), e => e.id.split("-")[0]).values()].map(kind => kind[0].id)`
	for _, anchor := range append(evaluate[[]string](t, b, firsts), "top") {
		evaluate[string](t, b, fmt.Sprintf(`location.hash = %q`, anchor))
		b.look(t, 375, "light")
	}
}

// follow clicks the first link that a selector finds, and returns the text that is then on show.
func (b *browser) follow(t *testing.T, selector string) string {
	t.Helper()
	evaluate[string](t, b, fmt.Sprintf(`document.getElementById("next")?.removeAttribute("id"), document.querySelector(%q).id = "next"`, selector))
	b.do(t, chromedp.Click("#next"))
	return evaluate[string](t, b, `document.body.innerText`)
}

func TestLinksLeadToTheTopResultWithoutAScript(t *testing.T) {
	t.Parallel()
	type row struct {
		Day, Summary, Session, Time string
		Cost                        float64 `json:"cost_usd"`
		Carry                       float64 `json:"carry_usd"`
	}
	day := decodeAnswer[struct{ Rows []row }](t, Env{}, "daily", "--demo", "--sort", "cost").Rows[0].Day
	results := decodeAnswer[struct{ Rows []row }](t, Env{}, "results", "--demo").Rows
	top := results[slices.IndexFunc(results, func(r row) bool { return strings.HasPrefix(r.Time, day) })]
	page := succeed(t, Env{}, "stats", "--demo", "--format", "html")

	b := startBrowser(t)
	withoutScript, _, _ := strings.Cut(page, "<script>")
	b.open(t, withoutScript)
	if text := b.follow(t, `main p > span > a[href^="#day-"]`); !strings.Contains(text, day) || strings.Contains(text, "What the agents spent") {
		t.Errorf("the most expensive day, %s, opens as: %s", day, text)
	}
	b.photograph(t, "day")
	b.follow(t, `:target section:last-of-type td a`)
	b.photograph(t, "turn")
	if first := evaluate[string](t, b, `document.querySelector(":target tbody tr").innerText`); !strings.Contains(first, top.Summary) || !strings.HasSuffix(first, fmt.Sprintf("$%.2f", top.Carry)) {
		t.Errorf("its turn's first result is %q, want %+v", first, top)
	}
	if text := b.follow(t, `:target nav a:last-child`); !strings.Contains(text, "convo show "+top.Session[:8]) || !strings.Contains(text, "Most expensive turns") {
		t.Errorf("the way back to the session leads to: %s", text)
	}
	b.photograph(t, "session")
	if text := b.follow(t, `:target nav a`); !strings.HasPrefix(text, "What the agents spent") {
		t.Errorf("the way back to the overview leads to: %s", text)
	}
}

func TestTablesSortInABrowser(t *testing.T) {
	t.Parallel()
	// As text, $1,000.00 would come before $20.00.
	folder := writeExchanges(t,
		exchange{session: "1", project: "b", cents: 2000, time: "2026-12-01T10:00:00Z"},
		exchange{session: "2", project: "c", cents: 100_000, time: "2026-12-01T10:00:00Z"},
		exchange{session: "3", project: "D", cents: 300, time: "2026-12-01T10:00:00Z"},
		exchange{session: "4", project: "a", cents: 1, time: "2026-12-01T10:00:00Z", model: "no-such-model"},
	)
	b := startBrowser(t)
	b.open(t, succeed(t, Env{}, "stats", "--by", "project", "--format", "html", folder))
	const names, cost = "th:first-child button", "th:nth-last-child(2) button"
	for _, step := range []struct{ heading, want string }{{names, "a b c D"}, {names, "D c b a"}, {cost, "c b D a"}, {cost, "D b c a"}} {
		b.follow(t, step.heading)
		if got := evaluate[string](t, b, `[...document.querySelectorAll("td:first-child")].map(e => e.innerText).join(" ")`); got != step.want+" Total" {
			t.Errorf("after a click on %s the rows are %s, want %s", step.heading, got, step.want)
		}
	}
	if faults := b.takeFaults(); len(faults) > 0 {
		t.Errorf("the page %s", strings.Join(faults, ", and "))
	}
}

func TestPagesInABrowser(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	t.Run("the test sees faults", func(t *testing.T) {
		b.open(t, `<script>console.error("x")</script><img src="absent.png">`)
		if faults := strings.Join(b.takeFaults(), "\n"); !strings.Contains(faults, "asked for") || !strings.Contains(faults, "ran a script") {
			t.Errorf("it saw only %q", faults)
		}
	})

	top := decodeAnswer[struct{ Rows []struct{ ID string } }](t, Env{}, "sessions", *pagesOf).Rows[0].ID
	hostile := writeHostile(t)
	for name, args := range map[string][]string{
		"stats": {"stats", *pagesOf}, "show": {"show", top, *pagesOf},
		"hostile-stats": {"stats", hostile}, "hostile-show": {"show", "last", hostile},
		"team": append([]string{"stats", "--compare", "2026-12", "--until", "2026-12"}, exportTeam(t)...),
	} {
		t.Run(name, func(t *testing.T) {
			b.open(t, "")
			b.takeFaults()
			b.open(t, succeed(t, afterDecember(), append(args, "--format", "html")...))
			light := b.look(t, 1200, "light")
			b.clickThrough(t)
			b.photograph(t, "light")
			if dark := b.look(t, 375, "dark"); dark == light {
				t.Errorf("the page is %s in both light and dark", dark)
			}
			b.photograph(t, "phone")
			if paper := b.lookAtPrint(t); paper != "rgb(255, 255, 255)" {
				t.Errorf("in dark mode the page prints on %s", paper)
			}
			evaluate[int](t, b, `[...document.querySelectorAll("details")].map(e => e.open = true).length`)
			b.look(t, 375, "light")
			b.lookAtSubpages(t)

			const acting = `document.querySelectorAll("script:not(body > :last-child), img, a:not([href^='#']), iframe, [style], [onerror], [onmouseover]").length`
			if count := evaluate[int](t, b, acting); count > 0 {
				t.Errorf("%d elements could act", count)
			}
			if text := evaluate[string](t, b, `document.body.innerText`); strings.HasPrefix(name, "hostile") && !strings.Contains(text, hostileMarkup) {
				t.Errorf("the prompt is not shown as it was typed: %s", text)
			}
			if faults := b.takeFaults(); len(faults) > 0 {
				t.Errorf("the page %s", strings.Join(faults, ", and "))
			}
		})
	}
}
