package explore

import (
	"flag"
	"io"
	"testing"
	"time"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/sample"
)

var megabytes = flag.Int64("megabytes", 100, "the size of the transcripts that the benchmark explores")

// BenchmarkExplore times the overview of convo stats, the first screen, and the opening of a row at each
// level, all with the history up to date. Those rows are timed from the start of their query. The explorer
// starts that as soon as the cursor is on a row, and "the row under the cursor" is what is then left to do.
func BenchmarkExplore(b *testing.B) {
	env := console.Env{Home: b.TempDir(), Stdout: io.Discard, Now: func() time.Time { return time.Unix(2e9, 0) }}
	if _, err := sample.ManySessions(sample.Under(env.Home), *megabytes*1e6); err != nil {
		b.Fatal(err)
	}
	stats := func(b *testing.B) {
		con := console.New(env)
		defer con.Close()
		answer, err := con.Runner.Run(b.Context(), query.Query{Report: "stats"})
		if err == nil {
			err = con.Print(answer)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	stats(b)
	b.Run("stats", func(b *testing.B) {
		for b.Loop() {
			stats(b)
		}
	})
	b.Run("first screen", func(b *testing.B) {
		for b.Loop() {
			src, q := openFirst(b, env)
			screenFor(b, src, q)
			if err := src.close(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("open the row under the cursor", func(b *testing.B) {
		u := explore(b, env, query.Query{})
		u.waitFor("the selected row", func() bool { return len(u.prepared) > 1 })
		for b.Loop() {
			u.keys("Enter").View()
			u.keys("Esc")
		}
	})
	src, q := openFirst(b, env)
	defer src.close()
	for _, level := range []string{"day", "project", "session", "turn", "step"} {
		rows := screenFor(b, src, q).Rows
		q = opened(q, rows[len(rows)/2]).query
		b.Run("open "+level, func(b *testing.B) {
			for b.Loop() {
				screenFor(b, src, q)
			}
		})
	}
}

func openFirst(b *testing.B, env console.Env) (*source, query.Query) {
	b.Helper()
	q := firstQuery(query.Query{})
	src, err := openSource(b.Context(), console.New(env), q)
	if err != nil {
		b.Fatal(err)
	}
	return src, q
}

func screenFor(b *testing.B, src *source, q query.Query) *screen {
	b.Helper()
	a, isAnswer := src.answer(b.Context(), request{width: 78}, q)().(answered)
	if !isAnswer {
		b.Fatal("the source is closed")
	}
	return a.screen
}
