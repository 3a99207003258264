package query

import (
	"fmt"
	"hash/fnv"
	"os"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse"
)

// memoOf lets reports keep sums in a corpus's history. It returns nil where they cannot be kept safely.
func (r *Reader) memoOf(corpus *parse.Corpus) *ledger.Memo {
	// Any other build may count differently, whatever version it calls itself.
	path, err := os.Executable()
	if err != nil || !corpus.KeepsSums() || r.Analyze.NoText {
		return nil
	}
	program, err := os.Stat(path)
	if err != nil {
		return nil
	}
	basis := fnv.New64a()
	// The prices' fingerprint covers the whole file of settings, and so the names of projects and accounts too.
	fmt.Fprintln(basis, path, program.Size(), program.ModTime().UnixNano(), r.Analyze.Prices.Fingerprint(), r.Analyze.AssumeModel, r.Parse.Home)
	return &ledger.Memo{Basis: basis.Sum64(), Load: corpus.LoadSums, Store: corpus.StoreSums}
}
