package advice_test

import (
	"flag"
	"testing"
)

// TestMain fixes the seed, so that every run tries the same cases. -rapid.seed=0 tries new ones.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
