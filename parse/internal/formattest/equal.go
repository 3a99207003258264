package formattest

import (
	"reflect"
	"testing"
)

// Equal fails the test, and lets it go on, unless got and want are deeply equal.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
