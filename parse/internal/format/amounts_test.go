package format

import (
	"math"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestDollarsRoundsAndRefusesTheAbsurd(t *testing.T) {
	for amount, want := range map[float64]transcript.Money{
		0.045422000000000004: 45_422_000, 0.000261225: 261_225, -1: 0, 1e300: 0, math.NaN(): 0,
	} {
		if got := Dollars(amount); got != want {
			t.Errorf("Dollars(%v) = %d, want %d", amount, got, want)
		}
	}
}
