// Package pprof writes a bill as a profile, of which pprof draws a flame graph.
package pprof

import (
	"cmp"
	"io"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/report/internal/doc"
)

// Write writes one stack for each sample.
func Write(w io.Writer, samples []analyze.Sample, comments []string) error {
	b := builder{frames: map[string]*profile.Location{}, Profile: &profile.Profile{
		SampleType:        []*profile.ValueType{{Type: "cost", Unit: "nanodollars"}, {Type: "tokens", Unit: "count"}},
		DefaultSampleType: "cost",
		// Unless a mapping says that function names are present, pprof searches for a binary to take them from.
		Mapping: []*profile.Mapping{{ID: 1, HasFunctions: true}},
	}}
	for _, comment := range comments {
		b.Comments = append(b.Comments, doc.Inert(comment))
	}
	for i := range samples {
		s := &samples[i]
		sample := &profile.Sample{Value: []int64{int64(s.Cost), s.Tokens}}
		for _, name := range slices.Backward(stackOf(s)) {
			sample.Location = append(sample.Location, b.frame(doc.Inert(name)))
		}
		b.Sample = append(b.Sample, sample)
	}
	return b.Write(w)
}

// stackOf names a sample's frames from the root. pprof merges frames of one name, so each name
// includes its kind. That keeps a project called bash apart from the bash bucket, and the label .go
// under reading apart from .go under editing.
func stackOf(s *analyze.Sample) []string {
	const unknown = "(none)"
	stack := []string{"project " + cmp.Or(s.Project, unknown), "session " + cmp.Or(s.Session, unknown)}
	for _, kind := range s.Subagents {
		stack = append(stack, "subagent "+cmp.Or(mask.WithoutFolders(kind), unknown))
	}
	if stack = append(stack, s.Category); s.Label != "" {
		stack = append(stack, s.Category+" "+mask.WithoutFolders(s.Label))
	}
	return stack
}

type builder struct {
	*profile.Profile
	frames map[string]*profile.Location
}

func (b *builder) frame(name string) *profile.Location {
	if b.frames[name] == nil {
		// With a SystemName equal to its Name, pprof would take it for C++ and strip its brackets.
		function := &profile.Function{ID: uint64(len(b.Function) + 1), Name: name}
		b.frames[name] = &profile.Location{ID: function.ID, Mapping: b.Mapping[0], Line: []profile.Line{{Function: function}}}
		b.Function, b.Location = append(b.Function, function), append(b.Location, b.frames[name])
	}
	return b.frames[name]
}
