#include "go_asm.h"
#include "textflag.h"

DATA noScore<>+0(SB)/4, $0x7f800000
GLOBL noScore<>(SB), RODATA|NOPTR, $4

// COORDINATE adds to the scores of two points, in Y0 to Y3 and Y4 to Y7, what their coordinates at x give with the rows' at y(SI).
#define COORDINATE(x, y) \
	VBROADCASTSS x(R10)(DX*4), Y8; VBROADCASTSS x(R12)(DX*4), Y9; \
	PRODUCTS(y+0, Y0, Y4); PRODUCTS(y+32, Y1, Y5); PRODUCTS(y+64, Y2, Y6); PRODUCTS(y+96, Y3, Y7)
#define PRODUCTS(y, a, b) VMOVUPS (y)(SI), Y10; VFMADD231PS Y10, Y8, a; VFMADD231PS Y10, Y9, b

// KEEP stores a block of scores, and lowers each lane of least to them.
#define KEEP(a, b, c, d, to, least) \
	VMOVUPS a, 0 to; VMOVUPS b, 32 to; VMOVUPS c, 64 to; VMOVUPS d, 96 to; \
	VMINPS b, a, a; VMINPS d, c, c; VMINPS c, a, a; VMINPS a, least, least

// FETCH prefetches the point whose header is at offset(BX).
#define FETCH(offset) MOVQ offset(BX), SI; PREFETCHT0 (SI); PREFETCHT0 64(SI)

// PASSED sets the low eight bits of r for the scores at offset(DI) that are not greater than the limit in Y14.
#define PASSED(offset, r) VCMPPS $0x15, offset(DI), Y14, Y0; VMOVMSKPS Y0, r

// PAIR loads where the nth point from DI and its row are.
#define PAIR(n, x, y) MOVQ (n*passed__size+passed_X)(DI), x; MOVQ (n*passed__size+passed_Y)(DI), y

// SQUARES sets r to the squared differences of four coordinates, from DX on.
#define SQUARES(x, y, r) VMOVUPD (x)(DX*8), r; VSUBPD (y)(DX*8), r, r; VMULPD r, r, r

// GATHER sets r, whose low half is given too, to coordinate DX of four vectors.
#define GATHER(a, b, c, d, low, r) \
	VMOVSD (a)(DX*8), low; VMOVHPD (b)(DX*8), low, low; VMOVSD (c)(DX*8), X2; VMOVHPD (d)(DX*8), X2, X2; VINSERTF128 $1, X2, r, r

// EACH starts a loop over the points, with a point's header at R12 and its stretch of room at R13. NEXT ends the loop.
#define EACH MOVQ points_base+8(FP), R12; MOVQ points_len+16(FP), R15; MOVQ screening_room(R9), R13
#define NEXT(label) ADDQ $24, R12; ADDQ screening_stretch(R9), R13; DECQ R15; JNE label

// func runScreen(sc *screen, points [][]float64, width int, s *screening, later *[]float64)
TEXT ·runScreen(SB), NOSPLIT, $0-56
	MOVQ sc+0(FP), R8
	MOVQ width+32(FP), CX
	MOVQ s+40(FP), R9
	MOVQ screen_mean(R8), BX
	LEAQ -3(CX), AX
	EACH

centre:
	MOVQ (R12), SI
	LEAQ 32(R13), R10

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

	// Two points are scored at once, so that each of the rows' coordinates is loaded once for both. There is room for an odd one's partner.
	MOVQ (screen_mean+8)(R8), CX
	MOVQ later+48(FP), BX
	MOVQ screening_stretch(R9), AX
	EACH

score:
	FETCH(0)
	CMPQ R15, $1
	JEQ  fetched
	FETCH(24)

fetched:
	VBROADCASTSS noScore<>(SB), Y14
	VMOVAPS      Y14, Y13
	MOVQ         screen_blocks(R8), SI
	LEAQ         32(R13), R10
	LEAQ         (R10)(AX*1), R12
	LEAQ         (R10)(CX*4), DI
	LEAQ         (R13)(AX*1), R11

block:
	VMOVUPS 0(SI), Y0
	VMOVUPS 32(SI), Y1
	VMOVUPS 64(SI), Y2
	VMOVUPS 96(SI), Y3
	VMOVAPS Y0, Y4
	VMOVAPS Y1, Y5
	VMOVAPS Y2, Y6
	VMOVAPS Y3, Y7
	ADDQ    $128, SI
	XORL    DX, DX

coordinates:
	COORDINATE(0, 0)
	COORDINATE(4, 128)
	COORDINATE(8, 256)
	COORDINATE(12, 384)
	ADDQ $512, SI
	ADDQ $4, DX
	CMPQ DX, CX
	JLT  coordinates
	KEEP(Y0, Y1, Y2, Y3, (DI), Y14)
	KEEP(Y4, Y5, Y6, Y7, (DI)(AX*1), Y13)
	ADDQ $128, DI
	CMPQ DI, R11
	JNE  block

	// Adding the margin keeps the order of the lanes, so their least can be taken afterwards.
	VADDPS  (R13), Y14, Y14
	VADDPS  (R11), Y13, Y13
	VMOVUPS Y14, (R13)
	VMOVUPS Y13, (R11)
	LEAQ    (R11)(AX*1), R13
	ADDQ    $48, BX
	SUBQ    $2, R15
	JGT     score

	EACH
	MOVQ screening_passed(R9), R14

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
	XORL       R11, R11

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
	CMOVQEQ R11, AX
	MOVQ    AX, passed_row(R14)
	IMULQ   width+32(FP), R11
	MOVQ    screen_rows(R8), AX
	LEAQ    (AX)(R11*8), AX
	MOVQ    (R12), BX
	MOVQ    AX, passed_Y(R14)
	MOVQ    BX, passed_X(R14)
	ADDQ    $passed__size, R14
	NEXT(pick)

	// Four points are summed at once, each in a lane, in the script's order. The last one stands in for any that are missing.
	MOVQ AX, passed_Y(R14)
	MOVQ BX, passed_X(R14)
	MOVQ AX, (passed__size+passed_Y)(R14)
	MOVQ BX, (passed__size+passed_X)(R14)
	MOVQ AX, (2*passed__size+passed_Y)(R14)
	MOVQ BX, (2*passed__size+passed_X)(R14)
	MOVQ screening_passed(R9), DI
	MOVQ width+32(FP), CX
	LEAQ -3(CX), R15

squares:
	PAIR(0, AX, BX)
	PAIR(1, SI, R8)
	PAIR(2, R9, R10)
	PAIR(3, R11, R12)
	VXORPD Y8, Y8, Y8
	XORL   DX, DX

fourSquares:
	SQUARES(AX, BX, Y0)
	SQUARES(SI, R8, Y1)
	SQUARES(R9, R10, Y2)
	SQUARES(R11, R12, Y3)
	VUNPCKLPD   Y1, Y0, Y4
	VUNPCKHPD   Y1, Y0, Y5
	VUNPCKLPD   Y3, Y2, Y6
	VUNPCKHPD   Y3, Y2, Y7
	VINSERTF128 $1, X6, Y4, Y0
	VINSERTF128 $1, X7, Y5, Y1
	VPERM2F128  $0x31, Y6, Y4, Y2
	VPERM2F128  $0x31, Y7, Y5, Y3
	VADDPD      Y0, Y8, Y8
	VADDPD      Y1, Y8, Y8
	VADDPD      Y2, Y8, Y8
	VADDPD      Y3, Y8, Y8
	ADDQ        $4, DX
	CMPQ        DX, R15
	JLT         fourSquares
	JMP         squareTest

oneSquare:
	GATHER(AX, SI, R9, R11, X0, Y0)
	GATHER(BX, R8, R10, R12, X1, Y1)
	VSUBPD Y1, Y0, Y0
	VMULPD Y0, Y0, Y0
	VADDPD Y0, Y8, Y8
	INCQ   DX

squareTest:
	CMPQ         DX, CX
	JLT          oneSquare
	VEXTRACTF128 $1, Y8, X0
	VMOVSD       X8, passed_sum(DI)
	VMOVHPD      X8, (passed__size+passed_sum)(DI)
	VMOVSD       X0, (2*passed__size+passed_sum)(DI)
	VMOVHPD      X0, (3*passed__size+passed_sum)(DI)
	ADDQ         $(4*passed__size), DI
	CMPQ         DI, R14
	JCS          squares
	VZEROUPPER
	RET
