package cursor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const (
	badLine = "bad_line"
	badTime = "bad_time"
	// largestFile is room for over a million rows.
	largestFile = 256 << 20
)

var errLargeFile = fmt.Errorf("it is larger than the limit of %d MiB; export shorter periods", largestFile>>20)

// An event is one run of the agent.
type event struct {
	at                      transcript.Time
	model, user, cloudAgent string
	usage                   transcript.Usage
	cost                    transcript.Money
}

func read(src format.Source, text io.Reader, into *transcript.Transcript) error {
	var all strings.Builder
	size, readErr := io.Copy(&all, io.LimitReader(text, largestFile+1))
	if size > largestFile {
		return errLargeFile
	}
	rows, err := readRows(all.String(), into)
	r := eventReader{dates: newDateReader(rows), numbers: newNumberReader(rows), into: into}
	events := make([]event, 0, len(rows))
	for i := range rows {
		if e, counts := r.read(&rows[i]); counts {
			events = append(events, e)
		}
	}
	into.Threads = buildThreads(src, events)
	return cmp.Or(readErr, err)
}

// An eventReader turns the rows of one file into events, and warns of what it cannot read.
type eventReader struct {
	dates   *dateReader
	numbers *numberReader
	into    *transcript.Transcript
	// ambiguous is the first date that could not be placed. It stands for them all.
	ambiguous ambiguousDateError
}

// read reports whether a row is usage that was charged for.
func (r *eventReader) read(row *row) (e event, counts bool) {
	if kind := strings.ToLower(row.cells[columnKind]); strings.Contains(kind, "no charge") || strings.Contains(kind, "not charged") {
		return e, false
	}
	// The cells share the memory of their line, which the thread must not keep.
	e = event{model: strings.Clone(row.cells[columnModel]), user: strings.Clone(row.cells[columnUser]), cloudAgent: strings.Clone(row.cells[columnCloudAgent])}
	if e.user == "You" {
		e.user = ""
	}
	var err error
	if e.usage, err = r.usage(row); err != nil {
		r.into.Warn(badLine, err.Error(), row.line)
		return e, false
	}
	if e.cost, err = r.numbers.cost(row.cells[columnCost]); err != nil {
		r.into.Warn(badLine, err.Error(), row.line)
	}
	if e.usage.Total() == 0 {
		if e.cost > 0 {
			r.into.Warn("no_usage", "a row states a cost and no tokens, and is left out", row.line)
		}
		return e, false
	}
	e.at, counts = r.time(row)
	return e, counts
}

func (r *eventReader) usage(row *row) (u transcript.Usage, err error) {
	for i, count := range [...]*int64{&u.CacheWrite5m, &u.Input, &u.CacheRead, &u.Output} {
		if *count, err = r.numbers.count(row, columnCacheWrite+column(i)); err != nil {
			return u, err
		}
	}
	if err := format.CheckUsage(&u); err != nil {
		return u, err
	}
	if total, err := r.numbers.count(row, columnTotal); err == nil && total != 0 && total != u.Total() {
		r.into.Warn(badLine, "the four counts do not add up to Total Tokens, and are taken as they stand", row.line)
	}
	return u, nil
}

// time is false for a row that cannot be placed. A guess could also count it twice, beside another export.
func (r *eventReader) time(row *row) (transcript.Time, bool) {
	at, timed, err := r.dates.read(row.cells[columnDate])
	if date, is := errors.AsType[ambiguousDateError](err); is {
		r.ambiguous = cmp.Or(r.ambiguous, date)
		r.into.Warn(badLine, r.ambiguous.Error(), row.line)
		return 0, false
	}
	if err != nil {
		r.into.Warn(badTime, err.Error(), row.line)
	} else if !timed {
		r.into.Warn(badTime, "the Date has lost its time of day, so the row counts again if another export has it too", row.line)
	}
	return at, true
}
