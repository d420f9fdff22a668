#include "textflag.h"

// Every kernel needs a bitmap of at least one word.

// func cpuid(leaf uint32) (a, b, c uint32)
TEXT ·cpuid(SB), NOSPLIT, $0-20
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, a+8(FP)
	MOVL BX, b+12(FP)
	MOVL CX, c+16(FP)
	RET

// func savedState() uint32
TEXT ·savedState(SB), NOSPLIT, $0-4
	XORL CX, CX
	XGETBV
	MOVL AX, ret+0(FP)
	RET

// func maskAVX2(bitmap []uint64, data []byte, lo, span byte) uint64
TEXT ·maskAVX2(SB), NOSPLIT, $0-64
	MOVQ         bitmap_base+0(FP), DI
	MOVQ         bitmap_len+8(FP), CX
	MOVQ         data_base+24(FP), SI
	MOVBLZX      lo+48(FP), AX
	MOVBLZX      span+49(FP), BX
	VMOVD        AX, X4
	VMOVD        BX, X5
	VPBROADCASTB X4, Y4
	VPBROADCASTB X5, Y5
	XORL         DX, DX

block:
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPSUBB    Y4, Y0, Y0
	VPSUBB    Y4, Y1, Y1
	VPMINUB   Y5, Y0, Y2
	VPMINUB   Y5, Y1, Y3
	VPCMPEQB  Y2, Y0, Y0
	VPCMPEQB  Y3, Y1, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, BX
	SHLQ      $32, BX
	ORQ       BX, AX
	MOVQ      AX, (DI)
	ORQ       AX, DX
	ADDQ      $64, SI
	ADDQ      $8, DI
	DECQ      CX
	JNZ       block
	VZEROUPPER
	MOVQ      DX, ret+56(FP)
	RET

// func maskAVX512(bitmap []uint64, data []byte, lo, span byte) uint64
TEXT ·maskAVX512(SB), NOSPLIT, $0-64
	MOVQ         bitmap_base+0(FP), DI
	MOVQ         bitmap_len+8(FP), CX
	MOVQ         data_base+24(FP), SI
	MOVBLZX      lo+48(FP), AX
	MOVBLZX      span+49(FP), BX
	VPBROADCASTB AX, Z4
	VPBROADCASTB BX, Z5
	XORL         DX, DX

block:
	VMOVDQU8 (SI), Z0
	VPSUBB   Z4, Z0, Z0
	VPCMPUB  $2, Z5, Z0, K1 // less or equal
	KMOVQ    K1, AX
	MOVQ     AX, (DI)
	ORQ      AX, DX
	ADDQ     $64, SI
	ADDQ     $8, DI
	DECQ     CX
	JNZ      block
	VZEROUPPER
	MOVQ     DX, ret+56(FP)
	RET

// LOWEST stores the offset of the lowest bit of AX, and clears that bit.
#define LOWEST(at) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   R8, BX; \
	MOVW   BX, at(R9)

// Eight offsets are stored whether or not there are that many, so that the
// inner branch is rarely taken.
// func positionsSparse(dst []uint16, bitmap []uint64) int
TEXT ·positionsSparse(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ bitmap_base+24(FP), SI
	MOVQ bitmap_len+32(FP), CX
	XORL DX, DX
	XORL R8, R8

word:
	MOVQ    (SI), AX
	LEAQ    (DI)(DX*2), R9
	POPCNTQ AX, BX
	ADDQ    BX, DX

eight:
	LOWEST(0)
	LOWEST(2)
	LOWEST(4)
	LOWEST(6)
	LOWEST(8)
	LOWEST(10)
	LOWEST(12)
	LOWEST(14)
	ADDQ  $16, R9
	TESTQ AX, AX
	JNZ   eight
	ADDL  $64, R8
	ADDQ  $8, SI
	DECQ  CX
	JNZ   word
	MOVQ  DX, ret+48(FP)
	RET

// LOOKUP stores the offsets for one byte of the bitmap; X0 holds that of its first bit.
#define LOOKUP(at) \
	MOVBLZX at(SI), AX; \
	POPCNTL AX, BX; \
	ADDL    AX, AX; \
	VPADDW  (R8)(AX*8), X0, X2; \
	VMOVDQU X2, (DI)(DX*2); \
	VPADDW  X1, X0, X0; \
	ADDQ    BX, DX

// func positionsDense(dst []uint16, bitmap []uint64, table *[256][8]uint16) int
TEXT ·positionsDense(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         bitmap_base+24(FP), SI
	MOVQ         bitmap_len+32(FP), CX
	MOVQ         table+48(FP), R8
	XORL         DX, DX
	VPXOR        X0, X0, X0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTW X1, X1

word:
	LOOKUP(0)
	LOOKUP(1)
	LOOKUP(2)
	LOOKUP(3)
	LOOKUP(4)
	LOOKUP(5)
	LOOKUP(6)
	LOOKUP(7)
	ADDQ $8, SI
	DECQ CX
	JNZ  word
	MOVQ DX, ret+56(FP)
	RET

// COMPRESS stores the offsets for half a word; Z0 holds those of all its bits.
// It goes through a register: compressing to memory is slow on AMD processors.
#define COMPRESS(at) \
	KMOVD         at(SI), K1; \
	POPCNTL       at(SI), BX; \
	VMOVDQA64     Z0, Z2; \
	VPCOMPRESSW   Z0, K1, Z2; \
	VMOVDQU16     Z2, (DI)(DX*2); \
	VPADDW        Z1, Z0, Z0; \
	ADDQ          BX, DX

// func positionsAVX512(dst []uint16, bitmap []uint64, lanes *[32]uint16) int
TEXT ·positionsAVX512(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         bitmap_base+24(FP), SI
	MOVQ         bitmap_len+32(FP), CX
	MOVQ         lanes+48(FP), AX
	VMOVDQU16    (AX), Z0
	MOVL         $32, AX
	VPBROADCASTW AX, Z1
	XORL         DX, DX

word:
	COMPRESS(0)
	COMPRESS(4)
	ADDQ $8, SI
	DECQ CX
	JNZ  word
	VZEROUPPER
	MOVQ DX, ret+56(FP)
	RET
