package kernel

import "github.com/makeparallel/makeparallel/runtime/internal/simd"

var hasAVX2, hasAVX512 = simd.Vectors()

func sum(term Term, sums, groups, point []float64, width int) {
	// The assembly always fuses a Square, and never any other term.
	if term == SpeltSquare || term == Power || term == Square && !fuses {
		term = RoundedSquare
	}
	switch {
	case hasAVX512:
		sumAVX512(term, sums, groups, point, width)
	case hasAVX2:
		sumAVX2(term, sums, groups, point, width)
	default:
		sumPortable(term, sums, groups, point, width)
	}
}

func mark(masks []uint64, values []float64, sign, slack float64) {
	switch {
	case hasAVX512:
		markAVX512(masks, values, sign, slack)
	case hasAVX2:
		markAVX2(masks, values, sign, slack)
	default:
		markPortable(masks, values, sign, slack)
	}
}

func add(dst, src []float64) {
	if hasAVX2 {
		addAVX2(dst, src)
	} else {
		addPortable(dst, src)
	}
}

//go:noescape
func addAVX2(dst, src []float64)

// fetch prefetches two cache lines, which need not exist. The processor foresees those that follow.
//
//go:noescape
func fetch(from *float64)

// These need at least one group and one coordinate.

//go:noescape
func sumAVX2(term Term, sums, groups, point []float64, width int)

//go:noescape
func sumAVX512(term Term, sums, groups, point []float64, width int)

//go:noescape
func markAVX512(masks []uint64, values []float64, sign, slack float64)

//go:noescape
func markAVX2(masks []uint64, values []float64, sign, slack float64)

func canScreen() bool { return hasAVX2 }

// runScreen sets s.passed for each of the points, which have at least width coordinates, and at least four.
// Meanwhile it fetches as many points, from later on.
//
//go:noescape
func runScreen(sc *screen, points [][]float64, width int, s *screening, later *[]float64)
