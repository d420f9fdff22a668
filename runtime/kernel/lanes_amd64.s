#include "go_asm.h"
#include "textflag.h"

// A term adds to sum what the coordinate x and the rows' coordinates at y give.
// It may use the register t. Register 15 holds all bits but the sign.
#define SQUARE(y, x, t, sum)          VSUBPD y, x, t; VFMADD231PD t, t, sum
#define ROUNDED_SQUARE(y, x, t, sum)  VSUBPD y, x, t; VMULPD t, t, t; VADDPD t, sum, sum
#define ROUNDED_PRODUCT(y, x, t, sum) VMULPD y, x, t; VADDPD t, sum, sum
#define ABSOLUTE_Y(y, x, t, sum)      VSUBPD y, x, t; VPAND Y15, t, t; VADDPD t, sum, sum
#define ABSOLUTE_Z(y, x, t, sum)      VSUBPD y, x, t; VPANDQ Z15, t, t; VADDPD t, sum, sum

// Both kernels keep these registers:
//	DI  the next sum        CX  sums left
//	SI  the next group      R8  bytes in a group, and R9 three times that
//	R10 the point           R11 its length
//	BX  a coordinate of the group, and DX its number
#define STRIDES SHLQ $6, R8; LEAQ (R8)(R8*2), R9

// Points are mostly allocated one after another, so a later one probably lies here.
#define FETCH_AHEAD(point) PREFETCHT0 1024(point); PREFETCHT0 1088(point)

#define NEXT_COORDINATE(again) ADDQ $64, BX; INCQ DX; CMPQ DX, R11; JLT again

#define ZERO4(a, b, c, d) VPXOR a, a, a; VPXOR b, b, b; VPXOR c, c, c; VPXOR d, d, d

// Four groups at a time hide the latency of each lane's chain of additions.
#define GROUPS_Y(TERM, four, fourStep, one, oneStep) \
four: \
	CMPQ CX, $32; JLT one; \
	ZERO4(X0, X1, X2, X3); ZERO4(X4, X5, X6, X7); \
	MOVQ SI, BX; XORL DX, DX; \
fourStep: \
	VBROADCASTSD (R10)(DX*8), Y8; \
	TERM(0(BX), Y8, Y9, Y0);       TERM(32(BX), Y8, Y10, Y1); \
	TERM(0(BX)(R8*1), Y8, Y9, Y2); TERM(32(BX)(R8*1), Y8, Y10, Y3); \
	TERM(0(BX)(R8*2), Y8, Y9, Y4); TERM(32(BX)(R8*2), Y8, Y10, Y5); \
	TERM(0(BX)(R9*1), Y8, Y9, Y6); TERM(32(BX)(R9*1), Y8, Y10, Y7); \
	NEXT_COORDINATE(fourStep); \
	VMOVUPD Y0, 0(DI); VMOVUPD Y1, 32(DI); VMOVUPD Y2, 64(DI); VMOVUPD Y3, 96(DI); \
	VMOVUPD Y4, 128(DI); VMOVUPD Y5, 160(DI); VMOVUPD Y6, 192(DI); VMOVUPD Y7, 224(DI); \
	ADDQ $256, DI; LEAQ (SI)(R8*4), SI; SUBQ $32, CX; JMP four; \
one: \
	TESTQ CX, CX; JEQ done; \
	VPXOR X0, X0, X0; VPXOR X1, X1, X1; \
	MOVQ SI, BX; XORL DX, DX; \
oneStep: \
	VBROADCASTSD (R10)(DX*8), Y8; \
	TERM(0(BX), Y8, Y9, Y0); TERM(32(BX), Y8, Y10, Y1); \
	NEXT_COORDINATE(oneStep); \
	VMOVUPD Y0, 0(DI); VMOVUPD Y1, 32(DI); \
	ADDQ $64, DI; ADDQ R8, SI; SUBQ $8, CX; JMP one

#define GROUPS_Z(TERM, four, fourStep, one, oneStep) \
four: \
	CMPQ CX, $32; JLT one; \
	ZERO4(X0, X1, X2, X3); \
	MOVQ SI, BX; XORL DX, DX; \
fourStep: \
	VBROADCASTSD (R10)(DX*8), Z8; \
	TERM(0(BX), Z8, Z9, Z0);       TERM(0(BX)(R8*1), Z8, Z10, Z1); \
	TERM(0(BX)(R8*2), Z8, Z9, Z2); TERM(0(BX)(R9*1), Z8, Z10, Z3); \
	NEXT_COORDINATE(fourStep); \
	VMOVUPD Z0, 0(DI); VMOVUPD Z1, 64(DI); VMOVUPD Z2, 128(DI); VMOVUPD Z3, 192(DI); \
	ADDQ $256, DI; LEAQ (SI)(R8*4), SI; SUBQ $32, CX; JMP four; \
one: \
	TESTQ CX, CX; JEQ done; \
	VPXOR X0, X0, X0; \
	MOVQ SI, BX; XORL DX, DX; \
oneStep: \
	VBROADCASTSD (R10)(DX*8), Z8; \
	TERM(0(BX), Z8, Z9, Z0); \
	NEXT_COORDINATE(oneStep); \
	VMOVUPD Z0, 0(DI); \
	ADDQ $64, DI; ADDQ R8, SI; SUBQ $8, CX; JMP one

#define CHOOSE \
	CMPQ AX, $const_RoundedSquare; JEQ roundedSquare; \
	CMPQ AX, $const_Product; JEQ roundedProduct; \
	CMPQ AX, $const_RoundedProduct; JEQ roundedProduct; \
	CMPQ AX, $const_Absolute; JEQ absolute

DATA magnitude<>+0(SB)/8, $0x7fffffffffffffff
GLOBL magnitude<>(SB), RODATA|NOPTR, $8

DATA infinity<>+0(SB)/8, $0x7ff0000000000000
GLOBL infinity<>(SB), RODATA|NOPTR, $8

// func sumAVX2(term Term, sums, groups, point []float64, width int)
TEXT ·sumAVX2(SB), NOSPLIT, $0-88
	MOVQ term+0(FP), AX
	MOVQ sums_base+8(FP), DI
	MOVQ sums_len+16(FP), CX
	MOVQ groups_base+32(FP), SI
	MOVQ point_base+56(FP), R10
	MOVQ point_len+64(FP), R11
	MOVQ width+80(FP), R8
	STRIDES
	FETCH_AHEAD(R10)
	VBROADCASTSD magnitude<>(SB), Y15
	CHOOSE
	GROUPS_Y(SQUARE, square, a1, a2, a3)
	GROUPS_Y(ROUNDED_SQUARE, roundedSquare, b1, b2, b3)
	GROUPS_Y(ROUNDED_PRODUCT, roundedProduct, d1, d2, d3)
	GROUPS_Y(ABSOLUTE_Y, absolute, e1, e2, e3)

done:
	VZEROUPPER
	RET

// func sumAVX512(term Term, sums, groups, point []float64, width int)
TEXT ·sumAVX512(SB), NOSPLIT, $0-88
	MOVQ term+0(FP), AX
	MOVQ sums_base+8(FP), DI
	MOVQ sums_len+16(FP), CX
	MOVQ groups_base+32(FP), SI
	MOVQ point_base+56(FP), R10
	MOVQ point_len+64(FP), R11
	MOVQ width+80(FP), R8
	STRIDES
	FETCH_AHEAD(R10)
	VBROADCASTSD magnitude<>(SB), Z15
	CHOOSE
	GROUPS_Z(SQUARE, square, a1, a2, a3)
	GROUPS_Z(ROUNDED_SQUARE, roundedSquare, b1, b2, b3)
	GROUPS_Z(ROUNDED_PRODUCT, roundedProduct, d1, d2, d3)
	GROUPS_Z(ABSOLUTE_Z, absolute, e1, e2, e3)

done:
	VZEROUPPER
	RET

// func markAVX2(masks []uint64, values []float64, sign, slack float64)
TEXT ·markAVX2(SB), NOSPLIT, $0-64
	MOVQ         masks_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), R8
	LEAQ         (SI)(R8*8), R8
	VBROADCASTSD sign+48(FP), Y7
	VBROADCASTSD infinity<>(SB), Y0
	VMOVAPD      Y0, Y1
	MOVQ         SI, BX

least:
	// Given a NaN, VMINPD keeps the operand that is written first.
	VMULPD 0(BX), Y7, Y2
	VMULPD 32(BX), Y7, Y3
	VMINPD Y0, Y2, Y0
	VMINPD Y1, Y3, Y1
	ADDQ   $64, BX
	CMPQ   BX, R8
	JCS    least

	VMINPD       Y1, Y0, Y0
	VPERM2F128   $1, Y0, Y0, Y1
	VMINPD       Y1, Y0, Y0
	VPERMILPD    $5, Y0, Y1
	VMINPD       Y1, Y0, Y0
	VBROADCASTSD magnitude<>(SB), Y1
	VBROADCASTSD slack+56(FP), Y2
	VANDPD       Y0, Y1, Y1
	VMULPD       Y2, Y1, Y1
	VADDPD       Y1, Y0, Y0

word:
	XORL DX, DX
	XORL CX, CX

group:
	VMULPD    0(SI), Y7, Y2
	VMULPD    32(SI), Y7, Y3
	VCMPPD    $0x1a, Y0, Y2, Y2 // not greater than the limit
	VCMPPD    $0x1a, Y0, Y3, Y3
	VMOVMSKPD Y2, AX
	VMOVMSKPD Y3, BX
	SHLL      $4, BX
	ORL       BX, AX
	SHLQ      CX, AX
	ORQ       AX, DX
	ADDQ      $64, SI
	CMPQ      SI, R8
	JCC       done
	ADDL      $8, CX
	CMPL      CX, $64
	JLT       group
	MOVQ      DX, (DI)
	ADDQ      $8, DI
	JMP       word

done:
	MOVQ DX, (DI)
	VZEROUPPER
	RET

// func markAVX512(masks []uint64, values []float64, sign, slack float64)
TEXT ·markAVX512(SB), NOSPLIT, $0-64
	MOVQ         masks_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), R8
	LEAQ         (SI)(R8*8), R8
	VBROADCASTSD sign+48(FP), Z7
	VBROADCASTSD infinity<>(SB), Z0
	MOVQ         SI, BX

least:
	VMULPD (BX), Z7, Z2
	VMINPD Z0, Z2, Z0
	ADDQ   $64, BX
	CMPQ   BX, R8
	JCS    least

	VEXTRACTF64X4 $1, Z0, Y1
	VMINPD        Y1, Y0, Y0
	VEXTRACTF128  $1, Y0, X1
	VMINPD        X1, X0, X0
	VPERMILPD     $1, X0, X1
	VMINSD        X1, X0, X0
	VMOVSD        magnitude<>(SB), X1
	VANDPD        X0, X1, X1
	VMULSD        slack+56(FP), X1, X1
	VADDSD        X1, X0, X0
	VBROADCASTSD  X0, Z0

word:
	XORL DX, DX
	XORL CX, CX

group:
	VMULPD (SI), Z7, Z2
	VCMPPD $0x1a, Z0, Z2, K1
	KMOVW  K1, AX
	SHLQ   CX, AX
	ORQ    AX, DX
	ADDQ   $64, SI
	CMPQ   SI, R8
	JCC    done
	ADDL   $8, CX
	CMPL   CX, $64
	JLT    group
	MOVQ   DX, (DI)
	ADDQ   $8, DI
	JMP    word

done:
	MOVQ DX, (DI)
	VZEROUPPER
	RET

// func addAVX2(dst, src []float64)
TEXT ·addAVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	XORL AX, AX
	LEAQ -3(CX), DX
	JMP  fourTest

four:
	VMOVUPD (DI)(AX*8), Y0
	VADDPD  (SI)(AX*8), Y0, Y0
	VMOVUPD Y0, (DI)(AX*8)
	ADDQ    $4, AX

fourTest:
	CMPQ AX, DX
	JLT  four
	JMP  oneTest

one:
	VMOVSD (DI)(AX*8), X0
	VADDSD (SI)(AX*8), X0, X0
	VMOVSD X0, (DI)(AX*8)
	INCQ   AX

oneTest:
	CMPQ AX, CX
	JLT  one
	VZEROUPPER
	RET

// func fetch(from *float64)
TEXT ·fetch(SB), NOSPLIT, $0-8
	MOVQ       from+0(FP), SI
	PREFETCHT0 (SI)
	PREFETCHT0 64(SI)
	RET
