package price

import (
	"github.com/convo/convo/parse/transcript"
)

// A Doubt is the reason why a cost is an estimate. It is worded to follow the model's id, and is
// empty for an exact cost.
type Doubt string

const (
	doubtUnpublished Doubt = "has no published price"
	doubtTier        Doubt = "has no published price for its service tier"
	doubtLongFast    Doubt = "has no published price for long prompts in fast mode"
	doubtCacheRead   Doubt = "has no published price for cache reads on that day"
	doubtEndpoint    Doubt = "is priced at its maker's rates, which Bedrock's may differ from"
	doubtRegion      Doubt = "ran on Bedrock or Vertex in a region that was not logged, and may have cost more"
	doubtDay         Doubt = "changed its price on a day that is not known"
)

// Doubt says why the result of [Tariff.Cost] for the same arguments is an estimate, if it is one.
func (f *Tariff) Doubt(at transcript.Time, u *transcript.Usage, promptSize int64) Doubt {
	switch c := f.cardFor(at, promptSize); {
	case f.doubt != "":
		return f.doubt
	case c.doubt != "":
		return c.doubt
	case c.readEstimated && u.CacheRead > 0:
		return doubtCacheRead
	case at != 0 && f.unsure.from <= at && at < f.unsure.until:
		return doubtDay
	}
	return ""
}

// A span is the time from one moment until, but not including, another.
type span struct{ from, until transcript.Time }
