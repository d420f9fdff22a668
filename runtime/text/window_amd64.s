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

// MATCHES sets r to the bytes equal to those of Y0 in the window at offset(SI), of which the string has n, or none if that is negative.
#define MATCHES(offset, n, r) \
	VPCMPEQB  offset(SI), Y0, Y1      \
	VPCMPEQB  (offset+32)(SI), Y0, Y2 \
	VPMOVMSKB Y1, r                   \
	VPMOVMSKB Y2, R8                  \
	SHLQ      $32, R8                 \
	ORQ       R8, r                   \
	MOVQ      n, CX                   \
	MOVQ      $-1, R8                 \
	SHLQ      CX, R8                  \
	CMPQ      n, $64                  \
	CMOVQGE   R10, R8                 \
	NOTQ      R8                      \
	TESTQ     n, n                    \
	CMOVQLT   R10, R8                 \
	ANDQ      R8, r

// PLACE moves the lowest bit of AX to entry i at DI, as its number.
#define PLACE(i) TZCNTQ AX, BX; MOVQ BX, (8*i)(DI); LEAQ -1(AX), CX; ANDQ CX, AX

// func opening(s string, c byte, need int, places *[mostOpening]int) (first, second uint64)
TEXT ·opening(SB), NOSPLIT, $0-56
	VPBROADCASTB c+16(FP), Y0
	MOVQ         s_base+0(FP), SI
	MOVQ         s_len+8(FP), DX
	MOVQ         places+32(FP), DI
	XORL         R10, R10
	MATCHES(0, DX, AX)
	SUBQ         $64, DX
	MATCHES(64, DX, R9)
	VZEROUPPER
	MOVQ         AX, first+40(FP)
	MOVQ         R9, second+48(FP)
	PLACE(0); PLACE(1); PLACE(2); PLACE(3); PLACE(4); PLACE(5); PLACE(6); PLACE(7)
	CMPQ         need+24(FP), $8
	JLE          done
	PLACE(8); PLACE(9); PLACE(10); PLACE(11); PLACE(12); PLACE(13); PLACE(14); PLACE(15)

done:
	RET
