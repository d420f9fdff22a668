package kernel

import "math"

// sumPortable sets sums, a whole number of groups, from as many groups of the
// given width. Its terms are spelt as a script spells them, so the compiler
// fuses them just where it fuses the script's.
func sumPortable(term Term, sums, groups, point []float64, width int) {
	for row := 0; row < len(sums); row += 4 {
		ys := groups[row/lanes*lanes*width+row%lanes:]
		var a, b, c, d float64
		switch term {
		case Square:
			for j, x := range point {
				y := (*[4]float64)(ys[j*lanes:])
				p, q, r, s := x-y[0], x-y[1], x-y[2], x-y[3]
				a, b, c, d = a+p*p, b+q*q, c+r*r, d+s*s
			}
		case RoundedSquare, SpeltSquare, Power:
			for j, x := range point {
				y := (*[4]float64)(ys[j*lanes:])
				p, q, r, s := x-y[0], x-y[1], x-y[2], x-y[3]
				a, b, c, d = a+float64(p*p), b+float64(q*q), c+float64(r*r), d+float64(s*s)
			}
		case Product:
			for j, x := range point {
				y := (*[4]float64)(ys[j*lanes:])
				a, b, c, d = a+x*y[0], b+x*y[1], c+x*y[2], d+x*y[3]
			}
		case RoundedProduct:
			for j, x := range point {
				y := (*[4]float64)(ys[j*lanes:])
				a, b, c, d = a+float64(x*y[0]), b+float64(x*y[1]), c+float64(x*y[2]), d+float64(x*y[3])
			}
		case Absolute:
			for j, x := range point {
				y := (*[4]float64)(ys[j*lanes:])
				a, b, c, d = a+math.Abs(x-y[0]), b+math.Abs(x-y[1]), c+math.Abs(x-y[2]), d+math.Abs(x-y[3])
			}
		}
		*(*[4]float64)(sums[row:]) = [4]float64{a, b, c, d}
	}
}

// markPortable sets a bit for each value that, times sign, is NaN or within a
// relative slack of the least.
func markPortable(masks []uint64, values []float64, sign, slack float64) {
	least := math.Inf(1)
	for _, v := range values {
		if v*sign < least {
			least = v * sign
		}
	}
	limit := least + float64(math.Abs(least)*slack)
	clear(masks)
	for i, v := range values {
		if !(v*sign > limit) {
			masks[i/64] |= 1 << (i % 64)
		}
	}
}

// fuses says whether the compiler rounds x*y+z only once.
var fuses = multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0

//go:noinline
func multiplyAdd(x, y, z float64) float64 { return x*y + z }

func addPortable(dst, src []float64) {
	for i, x := range src {
		dst[i] += x
	}
}
