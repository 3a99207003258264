// Package query asks questions of the transcripts, for every front end alike.
//
// A [Query] is a plain value: which report, where to read, which calls to pick and how to order the
// rows. A front end fills it in directly, or from text through the report's [Param] list, which is
// also what writes it back as a command line. [Query.Check] finds mistakes before any file is read.
//
// [Runner.Run] answers one query. It takes three steps, which a front end may also take itself:
//
//	reader, err := runner.Prepare(q)   // checks q, and reads the settings and prices
//	data, err := reader.Load(ctx)      // reads the transcripts
//	answer, err := data.Answer(ctx, q) // picks calls and builds the report
//
// A front end that asks many questions keeps the [Data] and repeats the last step. Nothing here
// prints: an [Answer] holds the document, and the remarks that belong on stderr.
//
// To add a report, give it columns in package view and an entry in [Reports].
package query

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// A Query is one question. It holds what the user asked for, so "7d" stays "7d" until it is run.
// Copies share their slices: change one through [Query.Narrow] or a [Param], which never write to them.
type Query struct {
	// Report is the name of one of the [Reports]. It is empty for a command that only picks calls.
	Report string
	// Operand is the word between the report's name and the paths, such as the session of show.
	Operand string
	Source
	Filter
	Options
	Order view.Order
	// Format is that of a table for a terminal if it is empty.
	Format report.Format
	// Width is the room for a table, in columns. Zero leaves that to the report.
	Width int
	// Strict makes any warning a failure.
	Strict bool
}

// A Source says which transcripts to read, and how to price and date their calls.
type Source struct {
	// Paths are files, folders or "-". Without any, each agent's own folders are read.
	Paths           []string
	Demo, NoHistory bool
	// NoText leaves prompts, replies, titles, descriptions, commands and paths out of every answer.
	NoText bool
	// PriceFiles are laid over the built-in prices.
	PriceFiles  []string
	AssumeModel string
	// ZoneName is the time zone that the user named, or empty for the local one.
	ZoneName string
}

// Options are the choices that only some reports offer.
type Options struct {
	// By lists the dimensions to break the bill down by.
	By []string
	// Compare is "previous", to set the bill beside that of the period before, or the date at which to cut the two.
	Compare string
	// Bucket and Part narrow a report to one kind of tool, or to one part of the context.
	Bucket, Part string
	// Step is the number of the step to open, or nil. Call opens the steps of a tool call or a call by its id.
	Step *int
	Call string
	// Full leaves texts whole.
	Full bool
	// In lists where a search looks besides prompts, and Regex says that its text is a regular expression.
	In    []string
	Regex bool
	// Levers are the settings that a what-if changes.
	Levers []lever.Lever
}

// Check returns the first mistake in a query, as wrong usage. It reads no file. now places dates
// such as "today", and must be in the query's time zone.
func (q Query) Check(now time.Time) error {
	if q.Report != "" {
		r, err := Find(q.Report)
		if err != nil {
			return err
		}
		if err := r.checkQuery(&q, now); err != nil {
			return err
		}
	}
	if _, err := q.Resolve(now); err != nil {
		return err
	}
	if q.Demo && len(q.Paths) > 0 {
		return exit.Usagef("--demo reads the sample data, so it takes no path")
	}
	return nil
}

func (q *Query) format() report.Format { return cmp.Or(q.Format, report.Terminal) }

// appended is append for a slice that copies of a query may share.
func appended[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }
