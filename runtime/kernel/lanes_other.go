//go:build !amd64

package kernel

func sum(term Term, sums, groups, point []float64, width int) {
	sumPortable(term, sums, groups, point, width)
}

func mark(masks []uint64, values []float64, sign, slack float64) {
	markPortable(masks, values, sign, slack)
}

func add(dst, src []float64) { addPortable(dst, src) }

// Without vectors, a screen is no faster than the sums.
func canScreen() bool { return false }

func runScreen(*screen, [][]float64, int, *screening, *[]float64) { panic("unreachable") }

func fetch(*float64) {}
