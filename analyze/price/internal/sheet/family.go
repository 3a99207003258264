package sheet

import "strings"

// A family holds the rules that a maker applies to all its models. They stand in for whatever the
// sources leave out, so they also reach models that come out after this release.
type family struct {
	Terms
	// write5m and write1h are multiples of the input rate. With no write1h there is one lifetime.
	write5m, write1h float64
}

func familyOf(id string) family {
	key := plainest(id)
	f := family{Terms: Terms{Search: new(0.01)}, write5m: 1}
	switch version := generation(key); {
	case IsClaude(key):
		f.write5m, f.write1h, f.Batch = 1.25, 2, new(0.5)
		if version >= 405 {
			f.Endpoint = new(1.1)
		}
		if version >= 406 {
			f.Region = new(1.1)
		}
	case isOpenAI(key):
		f.Fast, f.Flex, f.Batch = new(2.0), new(0.5), new(0.5)
		if version >= 504 {
			f.Region, f.Endpoint = new(1.1), new(1.1)
		}
		if version >= 506 {
			f.write5m = 1.25
		}
	}
	return f
}

func isOpenAI(key string) bool {
	name, _, _ := strings.Cut(key, "-")
	return among(" gpt codex chat chatgpt o1 o3 o4 ", name) && !strings.HasPrefix(key, "gpt-oss")
}

// card returns the family's rates for a dollar of input. Where no source gives a cheaper rate,
// cached tokens are estimated to cost as much as any other.
func (f *family) card() Card {
	return Card{
		Input: new(1.0), CacheRead: new(1.0), CacheReadEstimated: true,
		CacheWrite5m: &f.write5m, CacheWrite1h: new(max(f.write5m, f.write1h)),
	}
}
