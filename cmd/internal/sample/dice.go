package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// dice makes every random choice, and the filler that stands for files, logs and documents.
type dice struct {
	source *rand.PCG
	// Filler is cut from these blocks. That is quick, and it lets the demo compress well.
	codeBlock, outputBlock, proseBlock, opaqueBlock string
}

const (
	hexDigits = "0123456789abcdef"
	base62    = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
)

func newDice() *dice {
	d := &dice{source: rand.NewPCG(1, 2)}
	d.codeBlock = d.block(
		"func %[1]s(ctx context.Context, id string) error {\n\titem, err := store.Get(ctx, id)\n"+
			"\tif err != nil {\n\t\treturn fmt.Errorf(\"%[1]s %%q: %%w\", id, err)\n\t}\n\treturn item.Check(%[2]d)\n}\n\n",
		"// %[1]s gives up after %[2]d attempts — the queue keeps the rest.\n",
		"\tcase \"%[1]s\":\n\t\tlimit = max(limit, %[2]d)\n")
	d.outputBlock = d.block(
		"level=info msg=\"%[1]s done\" took=%[2]dms queue=default\n",
		"level=warn msg=\"%[1]s is slow, retrying\" backlog=%[2]d\n",
		"✓ %[1]s (%[2]d ms)\n")
	d.proseBlock = d.block(
		"- Call `%[1]s` before writing, and keep each batch under %[2]d rows.\n",
		"A change to `%[1]s` needs a test, and a note in the log if it alters more than %[2]d lines.\n\n",
		"Do not retry `%[1]s` by hand: the caller does, after %[2]d ms. ")
	d.opaqueBlock = d.letters(base62+"+/", 256)
	return d
}

// block fills a few templates with names and numbers.
func (d *dice) block(templates ...string) string {
	var text strings.Builder
	for range 24 {
		fmt.Fprintf(&text, pick(d, templates), d.identifier(), d.between(2, 900))
	}
	return text.String()
}

func (d *dice) code(bytes int) string   { return d.cut(d.codeBlock, bytes) }
func (d *dice) output(bytes int) string { return d.cut(d.outputBlock, bytes) }
func (d *dice) prose(bytes int) string  { return d.cut(d.proseBlock, bytes) }

// opaque stands for a signature or for encrypted reasoning.
func (d *dice) opaque(bytes int) string { return d.cut(d.opaqueBlock, bytes) }

// cut returns about that many bytes of an endlessly repeated block, from the start of a line.
func (d *dice) cut(block string, bytes int) string {
	return excerpt(block, strings.LastIndexByte(block[:d.between(0, len(block)-1)], '\n')+1, bytes)
}

func excerpt(block string, start, bytes int) string {
	return strings.ToValidUTF8(strings.Repeat(block, bytes/len(block)+2)[start:start+bytes], "")
}

func (d *dice) identifier() string {
	return pick(d, []string{"load", "apply", "retry", "render", "sync", "parse", "flush", "check"}) +
		pick(d, []string{"Invoice", "Batch", "Order", "Cursor", "Token", "Page", "Ledger", "Event"})
}

// between returns a number from low to high, both included.
func (d *dice) between(low, high int) int { return low + int(d.source.Uint64()%uint64(high-low+1)) }

func (d *dice) chance(percent int) bool { return d.between(0, 99) < percent }

func (d *dice) millis(low, high int) time.Duration {
	return time.Duration(d.between(low, high)) * time.Millisecond
}

// length returns a size that is usually near typical, and now and then many times that.
func (d *dice) length(typical int) int {
	if d.chance(5) {
		return d.between(4*typical, 12*typical)
	}
	return d.between(typical/8, 2*typical)
}

func pick[T any](d *dice, choices []T) T { return choices[d.between(0, len(choices)-1)] }

func (d *dice) letters(alphabet string, count int) string {
	text := make([]byte, count)
	for i := range text {
		text[i] = alphabet[d.between(0, len(alphabet)-1)]
	}
	return string(text)
}

func (d *dice) id(prefix string) string { return prefix + d.letters(base62, 22) }

func (d *dice) uuid() string { return d.uuidFrom(d.letters(hexDigits, 12), '4') }

// uuidAt returns a version 7 UUID, which begins with its time.
func (d *dice) uuidAt(at time.Time) string {
	return d.uuidFrom(fmt.Sprintf("%012x", at.UnixMilli()), '7')
}

func (d *dice) uuidFrom(head string, version byte) string {
	tail := d.letters(hexDigits, 18)
	return fmt.Sprintf("%s-%s-%c%s-8%s-%s", head[:8], head[8:], version, tail[:3], tail[3:6], tail[6:])
}
