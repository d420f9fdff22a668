//go:build !purego

#include "textflag.h"

// LOAD reads the window at offset AX of the string SI, DX into X1 to X4. A
// short window that would cross a page end is moved back to finish where the
// string does. It leaves that distance in CX, and in DX a mask of the bytes
// that are in the string.
#define LOAD \
	ADDQ    AX, SI       \
	SUBQ    AX, DX       \
	MOVQ    $64, CX      \
	XORL    AX, AX       \
	SUBQ    DX, CX       \
	CMOVQLT AX, CX       \
	MOVQ    $-1, DX      \
	SHRQ    CX, DX       \
	MOVL    SI, BX       \
	ANDL    $4095, BX    \
	CMPL    BX, $4032    \
	CMOVQLS AX, CX       \
	SUBQ    CX, SI       \
	MOVOU   (SI), X1     \
	MOVOU   16(SI), X2   \
	MOVOU   32(SI), X3   \
	MOVOU   48(SI), X4

// BITS gathers the top bits of X1 to X4 into AX, undoing LOAD's move.
#define BITS \
	PMOVMSKB X1, AX  \
	PMOVMSKB X2, BX  \
	PMOVMSKB X3, R8  \
	PMOVMSKB X4, R9  \
	SHLQ     $16, BX \
	SHLQ     $32, R8 \
	SHLQ     $48, R9 \
	ORQ      BX, AX  \
	ORQ      R9, R8  \
	ORQ      R8, AX  \
	SHRQ     CX, AX

#define REPEAT(bytes, x) \
	MOVL   bytes, AX \
	MOVL   AX, x     \
	PSHUFD $0, x, x

// SPACES sets the bytes of x that are a blank (X5) or from tab to carriage
// return, which adding X6 makes the only ones below X7 as signed numbers.
#define SPACES(x) \
	MOVO    x, X8  \
	MOVO    X7, X9 \
	PCMPEQB X5, x  \
	PADDB   X6, X8 \
	PCMPGTB X8, X9 \
	POR     X9, x

// func matches(s string, at int, c byte) (found uint64)
TEXT ·matches(SB), NOSPLIT, $0-40
	MOVBLZX c+24(FP), BX
	IMULL   $0x01010101, BX
	REPEAT(BX, X0)
	MOVQ    s_base+0(FP), SI
	MOVQ    s_len+8(FP), DX
	MOVQ    at+16(FP), AX
	LOAD
	PCMPEQB X0, X1
	PCMPEQB X0, X2
	PCMPEQB X0, X3
	PCMPEQB X0, X4
	BITS
	ANDQ    DX, AX
	MOVQ    AX, found+32(FP)
	RET

// func nonSpaces(s string, at int) (letters, wide uint64)
TEXT ·nonSpaces(SB), NOSPLIT, $0-40
	REPEAT($0x20202020, X5)
	REPEAT($0x77777777, X6)
	REPEAT($0x85858585, X7)
	MOVQ s_base+0(FP), SI
	MOVQ s_len+8(FP), DX
	MOVQ at+16(FP), AX
	LOAD
	BITS
	ANDQ DX, AX
	MOVQ AX, wide+32(FP)
	SPACES(X1)
	SPACES(X2)
	SPACES(X3)
	SPACES(X4)
	BITS
	NOTQ AX
	ANDQ DX, AX
	MOVQ AX, letters+24(FP)
	RET
