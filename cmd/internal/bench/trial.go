package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/cmd/internal/sample"
)

// A trial is one command, and what each of its runs took.
type trial struct {
	name string
	home string
	argv []string
	// before, if set, prepares each run.
	before func() error
	// want, if set, is the totals that the command must print.
	want *sample.Totals
	// wantDay, if set, gives the calls and the cost that those totals must have.
	wantDay *sample.Day
	runs    []measure
}

// A measure has times in seconds, and peak memory in bytes or 0 where the system does not give it.
type measure struct{ wall, cpu, peak float64 }

// alternate runs the trials in turn, so that a busy spell on the machine slows all of them alike.
func (b *bench) alternate(ctx context.Context, trials []*trial) error {
	for range b.rounds {
		for _, t := range trials {
			if err := t.run(ctx, b.history()); err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
		}
	}
	return nil
}

func (t *trial) run(ctx context.Context, history string) error {
	if t.before != nil {
		if err := t.before(); err != nil {
			return err
		}
	}
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, t.argv[0], t.argv[1:]...)
	command.Stdout, command.Stderr = &stdout, &stderr
	// Nothing else is passed on, so that no variable leads a tool to real transcripts.
	command.Env = []string{"HOME=" + t.home, "USERPROFILE=" + t.home, "CONVO_DATA_DIR=" + history, "PATH=" + os.Getenv("PATH")}

	forgetOwnPeak()
	start := time.Now()
	if err := command.Run(); err != nil {
		return fmt.Errorf("%w\n%s", err, &stderr)
	}
	wall, state := time.Since(start), command.ProcessState
	t.runs = append(t.runs, measure{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMemory(state)})
	return t.check(stdout.Bytes())
}

func (t *trial) check(output []byte) error {
	if t.want == nil && t.wantDay == nil {
		return nil
	}
	var answer struct {
		Totals sample.Totals `json:"totals"`
	}
	if err := json.Unmarshal(output, &answer); err != nil {
		return fmt.Errorf("reading the answer: %w", err)
	}
	if got, day := &answer.Totals, t.wantDay; day != nil && (got.Calls != day.Calls || got.Cost != day.Cost) {
		return fmt.Errorf("the day's totals are wrong:\n got %+v\nwant %+v", *got, *day)
	}
	if t.want != nil && answer.Totals != *t.want {
		return fmt.Errorf("the totals are wrong:\n got %+v\nwant %+v", answer.Totals, *t.want)
	}
	return nil
}

// median returns the median of each figure, which may come from different runs.
func (t *trial) median() measure {
	var wall, cpu, peak []float64
	for _, m := range t.runs {
		wall, cpu, peak = append(wall, m.wall), append(cpu, m.cpu), append(peak, m.peak)
	}
	return measure{median(wall), median(cpu), median(peak)}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
