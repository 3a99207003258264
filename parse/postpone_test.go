package parse

import (
	"bytes"
	"os"
	"testing"
)

func TestPostponedAppendsAreStoredAsOne(t *testing.T) {
	t.Parallel()
	const first, step, steps = 600, 400, 3
	numbers := upTo(first + step*steps)
	for name, finish := range map[string]func(*world, *tracker){
		"at the end":         func(_ *world, tr *tracker) { tr.saver.FlushAll() },
		"when the file goes": func(w *world, _ *tracker) { w.must(os.Remove(w.session("s"))) },
		"by another convo":   func(w *world, _ *tracker) { w.load() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(w.session("s"), exchanges("s", numbers[:first]...))
			tr := newTracker(w.options(w.history()))
			tr.touched = make(map[*trackedFile]bool)
			tr.saver.PostponeFrom(1)
			w.must(tr.scanAll(t.Context()))
			before := w.read(w.historyPath())
			for at := first; at < len(numbers); at += step {
				w.append(w.session("s"), exchanges("s", numbers[at:at+step]...))
				w.must(tr.scanAll(t.Context()))
			}
			if !bytes.Equal(w.read(w.historyPath()), before) {
				t.Error("an append was stored at once")
			}
			want := w.fresh()
			assertSame(t, tr.takeChanges(), want)

			finish(w, tr)
			w.must(tr.scanAll(t.Context()))
			w.must(os.RemoveAll(w.session("s")))
			want[0].Gone = true
			assertSame(t, w.load(), want)
		})
	}
}
