//go:build !amd64 || purego

package jsonl

const hasKernel = false

func measureBlocks(b []byte) (n, escapes, newlines int) { return measureWords(b) }

func plainKey(b *[keyReach]byte) int { return plainWords(b) }
