// Bench times convo on invented homes whose totals are known, beside ccusage if it is installed.
//
// Run it from a checkout:
//
//	go run ./cmd/internal/bench [flags] [many|single|reports|database|growth]...
//
// A run whose totals are wrong ends the benchmark, so a figure is never that of a wrong answer.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
)

// A bench holds the settings, and the scratch folder in which homes are made.
type bench struct {
	convo, ccusage string
	megabytes      int64
	calls, rounds  int
	dir            string
	out            io.Writer
}

func main() {
	b := &bench{out: os.Stdout}
	flag.StringVar(&b.convo, "convo", "", "the `binary` to time (default: build this checkout)")
	flag.StringVar(&b.ccusage, "ccusage", "", "the `binary` to compare with (default: ccusage, if it is on PATH)")
	flag.Int64Var(&b.megabytes, "mb", 1000, "the size of the transcripts, in `megabytes`")
	flag.IntVar(&b.calls, "calls", 100_000, "the `number` of calls in the database")
	flag.IntVar(&b.rounds, "rounds", 5, "the `number` of runs of which the median is shown")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, names []string) (err error) {
	scenarios := map[string]func(context.Context) error{"many": b.many, "single": b.single, "reports": b.reports, "database": b.database, "growth": b.growth}
	if len(names) == 0 {
		names = []string{"many", "single", "reports", "database", "growth"}
	}
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("no scenario %q: choose from many, single, reports, database and growth", name)
		}
	}
	if b.megabytes < 1 || b.calls < 1 || b.rounds < 1 {
		return errors.New("-mb, -calls and -rounds must be at least 1")
	}
	if b.dir, err = os.MkdirTemp("", "convo-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if err := b.findBinaries(ctx); err != nil {
		return err
	}

	fmt.Fprintf(b.out, "%s/%s, %d cores, medians of %d alternating runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.rounds)
	for _, name := range names {
		if err := scenarios[name](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := os.RemoveAll(b.homes()); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) findBinaries(ctx context.Context) error {
	if b.ccusage == "" {
		b.ccusage, _ = exec.LookPath("ccusage") // without it convo is timed alone
	}
	if b.convo != "" {
		return nil
	}
	// Windows needs the extension, and other systems do not mind it.
	b.convo = filepath.Join(b.dir, "convo.exe")
	build := exec.CommandContext(ctx, "go", "build", "-o", b.convo, "github.com/convo/convo/cmd/convo")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building convo: %w\n%s", err, output)
	}
	return nil
}

// homes is the folder of the current scenario's homes, and history that of convo's history.
func (b *bench) homes() string   { return filepath.Join(b.dir, "homes") }
func (b *bench) history() string { return filepath.Join(b.dir, "history") }
