package formattest

import (
	"reflect"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
)

// CheckResuming fails unless a file of lines gives the same threads when it is read after each line
// was appended as when it is read whole.
func CheckResuming(tb testing.TB, agent format.Agent, path string, data []byte) {
	tb.Helper()
	var sizes []int
	for i, b := range data {
		if b == '\n' {
			sizes = append(sizes, i+1)
		}
	}
	whole, err := scan.Bytes(agent, format.Source{Path: path}, data)
	if err != nil {
		tb.Fatal(err)
	}
	grown, err := scan.Growing(agent, format.Source{Path: path}, data, sizes...)
	if err != nil {
		tb.Fatal(err)
	}
	if !reflect.DeepEqual(whole.Threads, grown.Threads) {
		tb.Errorf("%s reads differently line by line than whole", path)
	}
}
