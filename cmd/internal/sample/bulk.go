package sample

import (
	"fmt"
	"iter"
	"time"
)

// ManySessions writes at least that many bytes of Claude Code and Codex sessions. Their make-up
// follows published transcripts: over 10 KB for each call, mostly tool results and their copies.
func ManySessions(create Create, bytes int64) (Bill, error) {
	h := newHome(create)
	full := func() bool { return h.written >= bytes || h.err != nil }
	for start := bulkStart(); !full(); start = start.Add(h.millis(600_000, 7_200_000)) {
		s, turns := h.newSession(pick(h.dice, []model{opus, opus, sonnet, gpt55, gpt61}), start), h.between(1, 10)
		s.turns = h.improvise(s.project, !s.model.isOpenAI(), func(turn int) bool { return turn == turns || full() })
		h.record(&s)
	}
	return h.finish()
}

// OneSession writes one Claude Code session of at least that many bytes, nearly all in one file.
func OneSession(create Create, bytes int64) (Bill, error) {
	h := newHome(create)
	s := h.newSession(opus, bulkStart())
	s.turns = h.improvise(s.project, false, func(int) bool { return h.written >= bytes })
	h.record(&s)
	return h.finish()
}

// newSession returns a session that has no turns yet.
func (d *dice) newSession(m model, start time.Time) session {
	p := pick(d, []func() *project{billing, storefront, pipeline, platform})()
	p.instructions = min(p.instructions, 8000)
	return session{project: p, model: m, start: start, branch: "feat/" + d.identifier(), title: "Work on " + d.identifier()}
}

// improvise yields turns until it is done.
func (d *dice) improvise(p *project, delegating bool, done func(turn int) bool) iter.Seq[turn] {
	return func(yield func(turn) bool) {
		for i := 0; !done(i); i++ {
			t := turn{pause: d.millis(5000, 240_000), prompt: d.prose(d.length(200)), reply: d.prose(d.length(600)), steps: d.varied(p, d.between(0, 26))}
			if d.chance(5) {
				t.pause += 2 * time.Hour
			}
			if delegating && d.chance(12) {
				t.steps = append(t.steps, handOff("Explore", haiku, "Survey "+d.identifier(), d.prose(900), d.varied(p, d.between(3, 20)))...)
			}
			if !yield(t) {
				return
			}
		}
	}
}

// varied is work in which no two commands are the same, as in real work: a benchmark whose commands
// repeat would reward a cache that helps nobody. A few of its results make lines of over 64 KiB.
func (d *dice) varied(p *project, steps int) []step {
	script := d.work(p, steps)
	for i := range script {
		s := &script[i]
		switch {
		case s.action == run:
			s.subject = fmt.Sprintf(pick(d, []string{
				"%s # %s %d",
				"cd %[2]s && %[1]s 2>&1 | tail -%[3]d",
				"for f in $(git ls-files | grep -i %[2]s); do wc -l \"$f\"; done | head -%[3]d; %[1]s",
				"cat > /tmp/%[2]s.txt <<'EOF'\nlimit = %[3]d\nEOF\n%[1]s",
			}), s.subject, d.identifier(), d.between(1, 9999))
		case s.action == read && d.chance(1):
			s.bytes = d.between(40_000, 90_000)
		}
	}
	return script
}

func bulkStart() time.Time { return time.Date(2026, time.October, 1, 8, 0, 0, 0, time.UTC) }
