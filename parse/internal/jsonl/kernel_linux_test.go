package jsonl

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

// The data ends at a page that may not be read, so one byte too far would crash.
func TestNothingIsReadPastTheData(t *testing.T) {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 2*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(pages) })
	if err := syscall.Mprotect(pages[size:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	record := sampleRecord()
	for n := range record {
		data := pages[size-n : size]
		copy(data, record)
		c := NewCursor(data)
		if readSample(c); !errors.Is(c.Err(), ErrUnfinished) {
			t.Fatalf("cut at %d: %v", n, c.Err())
		}
	}
}
