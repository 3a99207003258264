package parse

// KeepsSums reports whether the corpus has a history in which to cache figures.
func (c *Corpus) KeepsSums() bool { return c.sums != nil }

// LoadSums returns what [Corpus.StoreSums] was last given, in this run or an earlier one, or nil.
func (c *Corpus) LoadSums() []byte { return c.sums.Load() }

// StoreSums caches figures that were worked out from the families, unless one of those turned out
// not to be what its revision says.
func (c *Corpus) StoreSums(data []byte) {
	if !c.recovered.Load() {
		c.sums.Store(data)
	}
}
