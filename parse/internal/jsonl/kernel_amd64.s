//go:build !purego

#include "textflag.h"

#define SPLAT(name, word) \
	DATA name<>+0(SB)/8, $word \
	DATA name<>+8(SB)/8, $word \
	DATA name<>+16(SB)/8, $word \
	DATA name<>+24(SB)/8, $word \
	GLOBL name<>(SB), RODATA|NOPTR, $32

SPLAT(backslash, 0x5c5c5c5c5c5c5c5c)
SPLAT(bit1, 0x0202020202020202)
SPLAT(bit4, 0x1010101010101010)
SPLAT(space, 0x2020202020202020)
SPLAT(letterN, 0x6e6e6e6e6e6e6e6e)
SPLAT(letterR, 0x7272727272727272)

// The characters that may follow a backslash, each at the index of its low four bits: " t f \ n /.
// b and r collide with the quote, and are compared apart.
DATA escapable<>+0(SB)/8, $0xff66ff74ff22ffff
DATA escapable<>+8(SB)/8, $0x2f6eff5cffffffff
GLOBL escapable<>(SB), RODATA|NOPTR, $16

// MASK joins the flags of two vectors into 64 bits.
#define MASK(low, high, dst) \
	VPMOVMSKB low, dst \
	VPMOVMSKB high, DX \
	SHLQ      $32, DX \
	ORQ       DX, dst

// ENDS flags quotes and control characters, as func special does.
#define ENDS(src, dst) \
	VPXOR    Y9, src, dst \
	VPMINUB  Y10, dst, Y4 \
	VPCMPEQB Y4, dst, dst

// ESCAPABLE flags the characters that make an escape of two bytes.
#define ESCAPABLE(src, dst) \
	VPSHUFB  src, Y11, dst \
	VPCMPEQB src, dst, dst \
	VPOR     Y12, src, Y4 \
	VPCMPEQB Y13, Y4, Y4 \
	VPOR     Y4, dst, dst

// func measureBlocks(b []byte) (n, escapes, newlines int)
//
// SI is the block, DI the last address at which one may start, R8 and R9 the two counts, and R10
// is 1 if the block's first byte is escaped. Each mask has a bit for each byte of the block.
TEXT ·measureBlocks(SB), NOSPLIT, $0-48
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), DI
	LEAQ -65(SI)(DI*1), DI
	XORL R8, R8
	XORL R9, R9
	XORL R10, R10
	VMOVDQU backslash<>(SB), Y8
	VMOVDQU bit1<>(SB), Y9
	VMOVDQU space<>(SB), Y10

	// Most strings are names and ids, which end in their first 32 or 64 bytes with no escape.
	VMOVDQU   (SI), Y0
	VPCMPEQB  Y8, Y0, Y2
	ENDS(Y0, Y3)
	VPMOVMSKB Y2, BX
	VPMOVMSKB Y3, AX
	VMOVDQU   32(SI), Y1
	VPCMPEQB  Y8, Y1, Y2
	ENDS(Y1, Y3)
	VPMOVMSKB Y2, CX
	VPMOVMSKB Y3, DX
	SHLQ      $32, CX
	SHLQ      $32, DX
	ORQ       CX, BX
	ORQ       DX, AX
	BLSMSKQ   AX, CX
	JCS       long
	TESTQ     CX, BX
	JZ        found

long:
	VBROADCASTI128 escapable<>(SB), Y11
	VMOVDQU        bit4<>(SB), Y12
	VMOVDQU        letterR<>(SB), Y13
	VMOVDQU        letterN<>(SB), Y14
	MOVQ           $0xaaaaaaaaaaaaaaaa, R13

block:
	PREFETCHT0 512(SI)
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VPCMPEQB Y8, Y0, Y2
	VPCMPEQB Y8, Y1, Y3
	MASK(Y2, Y3, BX)
	ENDS(Y0, Y2)
	ENDS(Y1, Y3)
	MASK(Y2, Y3, AX)

	// In a run of backslashes, every other one opens an escape. Subtracting the run from odd bits
	// carries the parity of its start along it, which leaves in CX each opener and what it escapes.
	ANDNQ BX, R10, R11
	LEAQ  (R11)(R11*1), CX
	ORQ   R13, CX
	SUBQ  R11, CX
	XORQ  R13, CX
	ORQ   BX, R10
	XORQ  CX, R10
	ANDNQ AX, R10, AX // ends that are not escaped
	ANDQ  CX, BX      // openers

	// Looking one byte ahead puts what follows an opener at the opener's own bit.
	VMOVDQU  1(SI), Y0
	VMOVDQU  33(SI), Y1
	VPCMPEQB Y14, Y0, Y2
	VPCMPEQB Y14, Y1, Y3
	MASK(Y2, Y3, R11)
	ESCAPABLE(Y0, Y2)
	ESCAPABLE(Y1, Y3)
	MASK(Y2, Y3, R12)
	ANDNQ BX, R12, R12
	ORQ   R12, AX
	JNZ   last

	MOVQ    BX, R10
	SHRQ    $63, R10
	ANDQ    BX, R11
	POPCNTQ BX, BX
	POPCNTQ R11, R11
	ADDQ    BX, R8
	ADDQ    R11, R9
	ADDQ    $64, SI
	CMPQ    SI, DI
	JLS     block
	ADDQ    R10, SI
	JMP     done

last:
	TZCNTQ  AX, CX
	BZHIQ   CX, BX, BX
	ANDQ    BX, R11
	POPCNTQ BX, BX
	POPCNTQ R11, R11
	ADDQ    BX, R8
	ADDQ    R11, R9

found:
	TZCNTQ AX, AX
	ADDQ   AX, SI

done:
	SUBQ b_base+0(FP), SI
	MOVQ SI, n+24(FP)
	MOVQ R8, escapes+32(FP)
	MOVQ R9, newlines+40(FP)
	VZEROUPPER
	RET

// PLAIN flags printable ASCII other than quotes and backslashes. The comparison is signed, so
// bytes above ASCII fail it along with control characters.
#define PLAIN(offset, dst) \
	MOVOU    offset(SI), X0 \
	MOVO     X0, X1 \
	PCMPEQB  X2, X1 \
	PXOR     X3, X0 \
	PCMPGTB  X4, X0 \
	PANDN    X0, X1 \
	PMOVMSKB X1, dst

// func plainKey(b *[keyReach]byte) int
TEXT ·plainKey(SB), NOSPLIT, $0-16
	MOVQ  b+0(FP), SI
	MOVOU backslash<>(SB), X2
	MOVOU bit1<>(SB), X3
	MOVOU space<>(SB), X4
	PLAIN(0, AX)
	PLAIN(16, DX)
	SHLL $16, DX
	ORL  DX, AX
	NOTQ AX
	BSFQ AX, AX
	MOVQ AX, ret+8(FP)
	RET
