package parse

import (
	"flag"
	"strconv"
	"testing"
)

var benchHome = flag.String("home", "", "a home folder of transcripts for BenchmarkWarmLoad")

// BenchmarkWarmLoad is the history's share of a run that finds nothing new.
func BenchmarkWarmLoad(b *testing.B) {
	w := worldIn(b, b.TempDir())
	if *benchHome != "" {
		w.home = *benchHome
	} else {
		for _, id := range upTo(500) {
			name := strconv.Itoa(id)
			w.write(w.session(name), exchanges(name, upTo(50)...))
		}
	}
	w.load()
	b.ReportAllocs()
	for b.Loop() {
		h := NewHistory(HistoryOptions{Dir: w.data})
		for _, family := range w.open(w.options(h)).Families {
			family.Read()
		}
		w.must(h.Close())
	}
}
