#include "textflag.h"

// WITHIN leaves each lane's weight in v if the lane is in range, and zero if not.
#define WITHIN(v) \
	VSUB  V4.B16, v, v; \
	VUMIN V5.B16, v, V7.B16; \
	VCMEQ V7.B16, v, v; \
	VAND  V6.B16, v, v

// NEON cannot gather a bit from each lane, so lanes get the weights 1, 2, ... 128
// and three rounds of pairwise sums fold each eight into a byte.
// func mask(bitmap []uint64, data []byte, lo, span byte) uint64
TEXT ·mask(SB), NOSPLIT, $0-64
	MOVD  bitmap_base+0(FP), R0
	MOVD  bitmap_len+8(FP), R1
	MOVD  data_base+24(FP), R2
	MOVBU lo+48(FP), R3
	MOVBU span+49(FP), R4
	VDUP  R3, V4.B16
	VDUP  R4, V5.B16
	MOVD  $0x8040201008040201, R3
	VDUP  R3, V6.D2
	MOVD  ZR, R5

block:
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	WITHIN(V0.B16)
	WITHIN(V1.B16)
	WITHIN(V2.B16)
	WITHIN(V3.B16)
	VADDP  V1.B16, V0.B16, V0.B16
	VADDP  V3.B16, V2.B16, V2.B16
	VADDP  V2.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	VMOV   V0.D[0], R3
	MOVD.P R3, 8(R0)
	ORR    R3, R5
	SUBS   $1, R1
	BNE    block
	MOVD   R5, ret+56(FP)
	RET
