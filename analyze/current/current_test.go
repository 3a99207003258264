package current_test

import (
	"testing"
	"time"

	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

func ledgerFrom(t *testing.T, scripts ...*script.Script) *ledger.Ledger {
	t.Helper()
	return ledger.New(script.Sources(scripts...), script.Options(t))
}

func resendAfter(l *ledger.Ledger, s *script.Script, pause transcript.Time, model string) *current.Resend {
	return current.ResendOf(l, current.StandingOf(l, s.ID), s.Last().Time+pause, model)
}

func TestAResendFollowsTheConversationsOwnCache(t *testing.T) {
	read := transcript.Usage{CacheRead: 9000, Output: 1000}
	for name, c := range map[string]struct {
		first    transcript.Usage
		fixed    time.Duration
		lifetime transcript.Time
		rate     transcript.Money
	}{
		"five minutes":              {first: transcript.Usage{CacheWrite5m: 9000}, lifetime: 5 * script.Minute, rate: script.Write5mRate},
		"an hour":                   {first: transcript.Usage{CacheWrite1h: 9000}, lifetime: script.Hour, rate: script.Write1hRate},
		"only reads":                {first: transcript.Usage{CacheRead: 9000}, lifetime: 5 * script.Minute, rate: script.Write5mRate},
		"the client's, no writes":   {transcript.Usage{Input: 9000}, 30 * time.Minute, 30 * script.Minute, script.InputRate},
		"the client's, with writes": {transcript.Usage{CacheWrite5m: 9000}, 30 * time.Minute, 30 * script.Minute, script.Write5mRate},
	} {
		s := script.Session("s").Prompt("go").Billed("a", c.first).Billed("b", read)
		options := script.Options(t)
		options.Clients = map[string]transcript.Client{s.Agent: {CacheLifetime: c.fixed}}
		l := ledger.New(script.Sources(s), options)
		if got := resendAfter(l, s, c.lifetime, ""); got != nil {
			t.Errorf("%s: the cache is warm, yet %+v would be sent again", name, got)
		}
		want := current.Resend{Idle: time.Duration(c.lifetime+script.Second) * time.Millisecond, Tokens: 10_000, Cost: 10_000 * c.rate, WarmCost: 10_000 * script.ReadRate}
		if got := resendAfter(l, s, c.lifetime+script.Second, ""); got == nil || *got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestAResendHasTheSizeThatIsLeft(t *testing.T) {
	// A prompt is 100 tokens, and a token 3.6 bytes.
	long := func() *script.Script {
		return script.Session("s").Prompt("go").Call("a", 5100, 0).Bash("t", 720_000).Call("b", 205_100, 50)
	}
	compacted, rewound := long(), long()
	compacted.Compact(compacted.Here(), 3600)
	rewound.Rewinds = []transcript.Rewind{{At: rewound.Here(), To: transcript.Mark{Calls: 1, Arrivals: 1}}}
	carried := script.Session("s").Prompt("go").Call("a", 500_000, 0)
	carried.Compact(carried.Here(), 3600)
	for want, s := range map[int64]*script.Script{
		205_150: long(), 206_150: long().Bash("unsent", 3600), 5000 + 1000: compacted, 5100: rewound, 40_000 + 1000: carried,
	} {
		if got := resendAfter(ledgerFrom(t, s), s, script.Hour, ""); got == nil || got.Tokens != want {
			t.Errorf("got %+v, want %d tokens", got, want)
		}
	}
	if got := resendAfter(ledgerFrom(t, long(), compacted), compacted, script.Hour, ""); got == nil || got.Tokens != 6000 {
		t.Errorf("beside an old copy got %+v, want the compacted size", got)
	}
}

func TestASubagentKeepsNoCacheWarmButItsOwn(t *testing.T) {
	s := script.Session("s").Prompt("go").Call("a", 5000, 0).Tool("t", transcript.BucketAgent, "helper", 0)
	child := s.Spawn("child").Wait(10*script.Minute).Call("c", 90_000, 0)
	if got := resendAfter(ledgerFrom(t, s, child), s, 11*script.Minute, ""); got == nil || got.Tokens != 5000 {
		t.Errorf("got %+v, want the session's own 5,000 tokens", got)
	}
}

func TestAResendNeedsACacheAndAPrice(t *testing.T) {
	uncached := script.Session("s").Prompt("go").Billed("a", transcript.Usage{Input: 9000})
	unpriced := script.Session("s").Prompt("go")
	unpriced.Setting.Model = "unheard-of"
	for _, s := range []*script.Script{uncached, unpriced.Call("a", 9000, 0)} {
		if got := resendAfter(ledgerFrom(t, s), s, script.Hour, ""); got != nil {
			t.Errorf("got %+v, want nothing", got)
		}
	}
	if got := resendAfter(ledgerFrom(t, unpriced), unpriced, script.Hour, "two"); got == nil || got.Cost != 9000*script.Write5mRate {
		t.Errorf("for another model got %+v, want that model's price", got)
	}
}

func TestTodayIsLocal(t *testing.T) {
	priced := script.Options(t)
	priced.Location = time.FixedZone("east", 12*60*60)
	s := script.Session("a").Wait(-1).Billed("before", transcript.Usage{Output: 1}).Wait(1).Billed("midnight", transcript.Usage{Output: 2})
	l := ledger.New(script.Sources(s), priced)
	for now, want := range map[transcript.Time]transcript.Money{script.Noon - 1: script.OutputRate, script.Noon: 2 * script.OutputRate} {
		if got := current.Today(l, now).Cost; got != want {
			t.Errorf("at %d the day's cost is %v, want %v", now, got, want)
		}
	}
}
