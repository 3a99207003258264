package tables

import (
	"slices"
	"testing"

	"github.com/convo/convo/analyze"
)

func TestASummaryShowsNoSmallPartThatStartupMayHold(t *testing.T) {
	type parts = []analyze.ContextShare
	itemised := parts{{Part: "output", Cost: 9}, {Part: "instructions", Cost: 1}}
	for _, c := range []struct{ given, want parts }{
		{itemised, itemised},
		{
			parts{{Part: "system", Cost: 20}, {Part: "output", Cost: 9}, {Part: "startup", Cost: 8}, {Part: "instructions", Cost: 2}},
			parts{{Part: "system", Cost: 20}, {Part: "startup", Cost: 10}, {Part: "output", Cost: 9}},
		},
	} {
		if got := WithWholeStartup(c.given); !slices.Equal(got, c.want) {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
