package codex

import (
	"flag"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
)

var benchCase = flag.String("case", formattest.CaseDir("codex-code-mode"), "a folder whose home/ holds the rollouts for BenchmarkRollouts")

func BenchmarkRollouts(b *testing.B) {
	files, size := caseFiles(b, *benchCase), 0
	for _, data := range files {
		size += len(data)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for path, data := range files {
			if _, err := scan.Bytes(Agent(), format.Source{Path: path}, data); err != nil {
				b.Fatal(err)
			}
		}
	}
}
