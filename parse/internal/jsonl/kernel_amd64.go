//go:build !purego

package jsonl

import "golang.org/x/sys/cpu"

var hasKernel = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// measureBlocks is measureWords, 64 bytes at a time. b must hold at least kernelReach bytes, and
// it may also stop where fewer are left.
//
//go:noescape
func measureBlocks(b []byte) (n, escapes, newlines int)

// plainKey is plainWords without a branch. It uses only SSE2, which every amd64 processor has.
//
//go:noescape
func plainKey(b *[keyReach]byte) int
