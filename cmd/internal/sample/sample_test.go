package sample_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/cmd"
	"github.com/convo/convo/cmd/internal/sample"
)

// totalsOf returns convo's totals for a home, and allows no warning.
func totalsOf(t *testing.T, home string, flags ...string) sample.Totals {
	t.Helper()
	var stdout, stderr bytes.Buffer
	env := cmd.Env{Home: home, OS: "linux", Stdout: &stdout, Stderr: &stderr}
	if code := cmd.Run(t.Context(), append([]string{"stats", "--json", "--strict"}, flags...), env); code != 0 {
		t.Fatalf("exit %d: %s", code, &stderr)
	}
	var answer struct{ Totals sample.Totals }
	if err := json.Unmarshal(stdout.Bytes(), &answer); err != nil {
		t.Fatal(err)
	}
	return answer.Totals
}

// wantBill compares convo's totals with the bill that the generator kept.
func wantBill(t *testing.T, home string, want sample.Totals, flags ...string) {
	t.Helper()
	if got := totalsOf(t, home, flags...); got != want || want.Cost == 0 {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestDemoAddsUpToItsBill(t *testing.T) {
	want, err := sample.Demo(sample.Under(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	if want.Subagents == 0 || want.Compactions == 0 || want.ToolErrors == 0 {
		t.Errorf("the demo has nothing to show for some report: %+v", want)
	}
	wantBill(t, t.TempDir(), want.Totals, "--demo")
}

func TestBenchmarkHomesAddUpToTheirBills(t *testing.T) {
	for name, write := range map[string]func(sample.Create, int64) (sample.Bill, error){
		"many": sample.ManySessions, "one": sample.OneSession,
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			want, err := write(sample.Under(home), 12_000_000)
			if err != nil {
				t.Fatal(err)
			}
			wantBill(t, home, want.Totals)
			if got := totalsOf(t, home, "--since", want.Latest.Date); got.Calls != want.Latest.Calls || got.Cost != want.Latest.Cost {
				t.Errorf("the latest day has %+v, want %+v", got, want.Latest)
			}
		})
	}
}

func TestDatabaseAddsUpToItsBillAsItGrows(t *testing.T) {
	home := t.TempDir()
	db, err := sample.NewDatabase(home, 200)
	if err != nil {
		t.Fatal(err)
	}
	before := db.Totals()
	wantBill(t, home, before)
	if err := db.Grow(); err != nil || db.Totals().Calls != before.Calls+1 {
		t.Fatalf("%d calls after %d: %v", db.Totals().Calls, before.Calls, err)
	}
	wantBill(t, home, db.Totals())
}

func TestFailureToWriteEndsTheWork(t *testing.T) {
	full := errors.New("no space left")
	create := func(string) (io.WriteCloser, error) { return nil, full }
	if _, err := sample.ManySessions(create, 1<<50); !errors.Is(err, full) {
		t.Errorf("many sessions: %v", err)
	}
	if _, err := sample.OneSession(create, 1<<50); !errors.Is(err, full) {
		t.Errorf("one session: %v", err)
	}
}
