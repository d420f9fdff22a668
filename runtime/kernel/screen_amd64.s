#include "go_asm.h"
#include "textflag.h"

DATA noScore<>+0(SB)/4, $0x7f800000
GLOBL noScore<>(SB), RODATA|NOPTR, $4

// COORDINATE adds to four registers of scores what the point's coordinate at x(R10) gives with the rows' at y(SI).
#define COORDINATE(x, y, a, b, c, d) \
	VBROADCASTSS x(R10)(DX*4), Y8; \
	VFMADD231PS (y+0)(SI), Y8, a; VFMADD231PS (y+32)(SI), Y8, b; VFMADD231PS (y+64)(SI), Y8, c; VFMADD231PS (y+96)(SI), Y8, d

// PASSED sets the low eight bits of r for the scores at offset(DI) that are not greater than the limit in Y14.
#define PASSED(offset, r) VCMPPS $0x15, offset(DI), Y14, Y0; VMOVMSKPS Y0, r

// EACH starts a loop over the points, with a point's header at R12 and its stretch of room at R13. NEXT ends the loop.
#define EACH MOVQ points_base+8(FP), R12; MOVQ points_len+16(FP), R15; MOVQ screening_room(R9), R13
#define NEXT(label) ADDQ $24, R12; ADDQ screening_stretch(R9), R13; DECQ R15; JNE label

// func runScreen(sc *screen, points [][]float64, width int, s *screening)
TEXT ·runScreen(SB), NOSPLIT, $0-48
	MOVQ sc+0(FP), R8
	MOVQ width+32(FP), CX
	MOVQ s+40(FP), R9
	MOVQ screen_mean(R8), BX
	LEAQ -3(CX), AX
	EACH

centre:
	MOVQ       (R12), SI
	LEAQ       32(R13), R10
	PREFETCHT0 2048(SI)
	PREFETCHT0 2112(SI)

	// Centre and narrow the point, and sum its squares in X13. The rows' padding is zero, so the point's must be finite.
	VXORPS X13, X13, X13
	XORL   DX, DX

four:
	VMOVUPD     (SI)(DX*8), Y0
	VSUBPD      (BX)(DX*8), Y0, Y0
	VCVTPD2PSY  Y0, X0
	VMOVUPS     X0, (R10)(DX*4)
	VFMADD231PS X0, X0, X13
	ADDQ        $4, DX
	CMPQ        DX, AX
	JLT         four
	VMOVHLPS    X13, X13, X0
	VADDPS      X0, X13, X13
	VMOVSHDUP   X13, X0
	VADDSS      X0, X13, X13
	CMPQ        DX, CX
	JEQ         centred
	VXORPS      X0, X0, X0
	VMOVUPS     X0, (R10)(DX*4)

one:
	VMOVSD      (SI)(DX*8), X0
	VSUBSD      (BX)(DX*8), X0, X0
	VCVTSD2SS   X0, X0, X0
	VMOVSS      X0, (R10)(DX*4)
	VFMADD231SS X0, X0, X13
	INCQ        DX
	CMPQ        DX, CX
	JLT         one

centred:
	VADDSS       screen_reach(R8), X13, X13
	VMULSS       screen_margin(R8), X13, X13
	VBROADCASTSS X13, Y13
	VMOVUPS      Y13, (R13)
	NEXT(centre)

	MOVQ (screen_mean+8)(R8), CX
	EACH

score:
	VBROADCASTSS noScore<>(SB), Y14
	MOVQ         screen_blocks(R8), SI
	LEAQ         32(R13), R10
	LEAQ         (R10)(CX*4), DI
	MOVQ         screening_stretch(R9), R11
	ADDQ         R13, R11

block:
	// Odd and even coordinates have their own sums, to hide the latency of each.
	VMOVUPS 0(SI), Y0
	VMOVUPS 32(SI), Y1
	VMOVUPS 64(SI), Y2
	VMOVUPS 96(SI), Y3
	VXORPS  X4, X4, X4
	VXORPS  X5, X5, X5
	VXORPS  X6, X6, X6
	VXORPS  X7, X7, X7
	ADDQ    $128, SI
	XORL    DX, DX

coordinates:
	COORDINATE(0, 0, Y0, Y1, Y2, Y3)
	COORDINATE(4, 128, Y4, Y5, Y6, Y7)
	COORDINATE(8, 256, Y0, Y1, Y2, Y3)
	COORDINATE(12, 384, Y4, Y5, Y6, Y7)
	ADDQ    $512, SI
	ADDQ    $4, DX
	CMPQ    DX, CX
	JLT     coordinates
	VADDPS  Y4, Y0, Y0
	VADDPS  Y5, Y1, Y1
	VADDPS  Y6, Y2, Y2
	VADDPS  Y7, Y3, Y3
	VMOVUPS Y0, 0(DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	VMINPS  Y1, Y0, Y0
	VMINPS  Y3, Y2, Y2
	VMINPS  Y2, Y0, Y0
	VMINPS  Y0, Y14, Y14
	ADDQ    $128, DI
	CMPQ    DI, R11
	JNE     block

	// Adding the margin keeps the order of the lanes, so their least can be taken afterwards.
	VADDPS  (R13), Y14, Y14
	VMOVUPS Y14, (R13)
	NEXT(score)

	EACH
	MOVQ screening_passed(R9), R12

pick:
	VMOVUPS    (R13), Y14
	VPERM2F128 $1, Y14, Y14, Y0
	VMINPS     Y0, Y14, Y14
	VPERMILPS  $0x4e, Y14, Y0
	VMINPS     Y0, Y14, Y14
	VPERMILPS  $0xb1, Y14, Y0
	VMINPS     Y0, Y14, Y14
	MOVQ       (screen_mean+8)(R8), DI
	LEAQ       32(R13)(DI*4), DI
	XORL       SI, SI
	XORL       R10, R10

	// R10 counts the rows that pass, and R11 is the first of those in the last block that has any.
mask:
	PASSED(0, AX)
	PASSED(32, BX)
	PASSED(64, CX)
	PASSED(96, DX)
	SHLL    $8, BX
	SHLL    $16, CX
	SHLL    $24, DX
	ORL     BX, AX
	ORL     DX, CX
	ORL     CX, AX
	TZCNTL  AX, BX
	ADDL    SI, BX
	POPCNTL AX, AX
	CMOVQNE BX, R11
	ADDL    AX, R10
	ADDQ    $128, DI
	ADDQ    $32, SI
	MOVQ    DI, AX
	SUBQ    R13, AX
	CMPQ    AX, screening_stretch(R9)
	JLT     mask
	MOVQ    $-1, AX
	CMPL    R10, $1
	CMOVQNE AX, R11
	MOVQ    R11, passed_row(R12)
	ADDQ    $(passed__size-24), R12
	NEXT(pick)

	// The squares are made four at a time, but added one by one, in the script's order.
	MOVQ width+32(FP), CX
	LEAQ -3(CX), AX
	MOVQ screening_passed(R9), DI
	EACH

squares:
	MOVQ   passed_row(DI), R11
	TESTQ  R11, R11
	JS     summed
	MOVQ   (R12), SI
	IMULQ  CX, R11
	MOVQ   screen_rows(R8), BX
	LEAQ   (BX)(R11*8), BX
	VXORPD X3, X3, X3
	XORL   DX, DX

fourSquares:
	VMOVUPD      (SI)(DX*8), Y0
	VSUBPD       (BX)(DX*8), Y0, Y0
	VMULPD       Y0, Y0, Y0
	VEXTRACTF128 $1, Y0, X2
	VADDSD       X0, X3, X3
	VUNPCKHPD    X0, X0, X1
	VADDSD       X1, X3, X3
	VADDSD       X2, X3, X3
	VUNPCKHPD    X2, X2, X1
	VADDSD       X1, X3, X3
	ADDQ         $4, DX
	CMPQ         DX, AX
	JLT          fourSquares
	JMP          squareTest

oneSquare:
	VMOVSD (SI)(DX*8), X0
	VSUBSD (BX)(DX*8), X0, X0
	VMULSD X0, X0, X0
	VADDSD X0, X3, X3
	INCQ   DX

squareTest:
	CMPQ   DX, CX
	JLT    oneSquare
	VMOVSD X3, passed_sum(DI)

summed:
	ADDQ $passed__size, DI
	NEXT(squares)
	VZEROUPPER
	RET
