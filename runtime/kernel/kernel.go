// Package kernel compares one point with every row of a fixed matrix, several
// rows at a time. Generated code calls it; scripts do not.
//
// Each row has a vector lane of its own and adds its terms in the script's
// order, so every sum has exactly the bits that the script's loop would give.
// Whatever is out of the ordinary comes back as NaN, which tells the caller to
// run the script's loop for that row: a row of another length, a point that is
// too short, and a sum that really is NaN, whose sign and payload depend on how
// the compiler orders operands.
package kernel

import (
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A Term is what is added for a coordinate x of the point and y of a row.
type Term int

// The rounded terms are for scripts that convert the product, and so keep the
// compiler from fusing it with the sum.
const (
	Square         Term = iota // d := x - y; sum += d * d
	RoundedSquare              // sum += float64(d * d)
	Product                    // sum += x * y
	RoundedProduct             // sum += float64(x * y)
	Absolute                   // sum += math.Abs(x - y)
	Power                      // sum += math.Pow(x-y, 2)
	SpeltSquare                // dx*dx + dy*dy + ..., with no loop
)

// certain reports whether the term alone decides how a script's sum is rounded.
// A compiler that fuses may choose either product in a sum of two. One that can
// also multiply straight from memory does that instead where it sees fit.
func (t Term) certain() bool {
	loadsOperands := runtime.GOARCH == "amd64" || runtime.GOARCH == "s390x"
	if t == Power {
		return runtime.GOARCH != "s390x" // which has a Pow of its own
	}
	return !fuses || t != SpeltSquare && (t != Product || !loadsOperands)
}

// suits reports whether the term can be computed for these coordinates. Pow
// rounds twice if a square is subnormal, which takes a tiny coordinate.
func (t Term) suits(values []float64) bool {
	return t != Power || !slices.ContainsFunc(values, func(x float64) bool { return x != 0 && math.Abs(x) < 0x1p-450 })
}

// lanes is the number of rows in a group, whose coordinates are interleaved.
const lanes = 8

// A Matrix is a copy of some rows, laid out for the kernel. It never changes.
type Matrix struct {
	term        Term
	rows, width int
	groups      []float64 // by group, then coordinate, then lane; nil if nothing was copied
	screen      *screen   // or nil
}

// Pack copies row(0) to row(rows-1). The first sets the width. A row for which
// row panics is left to the script, as all are if the copy would take more than
// an eighth of the memory budget, or if the compiler's rounding is in doubt.
func Pack(term Term, rows int, row func(i int) []float64) *Matrix {
	m := &Matrix{term: term, rows: max(rows, 0)}
	if rows <= 0 || !term.certain() {
		return m
	}
	m.width = len(tryRow(row, 0))
	if m.width == 0 || int64(rows) > settings.Get().Memory/8/8/int64(m.width) {
		return m
	}
	m.groups = make([]float64, padded(rows)*m.width)
	for i := range padded(rows) {
		// Spare lanes repeat the last row, so they change no minimum or maximum.
		values := tryRow(row, min(i, rows-1))
		lane := m.groups[i/lanes*lanes*m.width+i%lanes:]
		if len(values) != m.width || !term.suits(values) {
			lane[0] = math.NaN()
			continue
		}
		for j, y := range values {
			lane[j*lanes] = y
		}
	}
	m.screen = newScreen(m)
	return m
}

func tryRow(row func(int) []float64, i int) []float64 {
	defer func() { _ = recover() }()
	return row(i)
}

func padded(rows int) int { return (rows + lanes - 1) / lanes * lanes }

// Width returns the length of the first row.
func (m *Matrix) Width() int { return m.width }

// Sums holds one point's sum for each row. The zero value is ready for use, by
// one goroutine at a time.
type Sums struct {
	values []float64 // a whole number of groups, or none
	rows   int
	masks  []uint64
	picked []int

	screening
}

// Compute sums the terms for the first n coordinates of point and of each row.
func (s *Sums) Compute(m *Matrix, point []float64, n int) {
	s.rows, s.values, s.sum = m.rows, s.values[:0], math.NaN()
	if m.groups == nil || n <= 0 || n > m.width || n > len(point) || !m.term.suits(point[:n]) {
		return
	}
	size := padded(m.rows)
	if cap(s.values) < size {
		s.values, s.masks = make([]float64, size), make([]uint64, (size+63)/64)
	}
	s.values = s.values[:size]
	sum(m.term, s.values, m.groups, point[:n], m.width)
}

// At returns the sum for a row, or NaN if the script must work it out.
func (s *Sums) At(row int) float64 {
	if uint(row) < uint(len(s.values)) {
		return s.values[row]
	} else if s.exact && row == s.pair[1] {
		return s.sum
	}
	return math.NaN()
}

// Known reports whether At gave a sum.
func Known(sum float64) bool { return !math.IsNaN(sum) }

// least returns, in order, the rows that a search for the least sum must look
// at: those that tie for it, those so near that their square roots may tie,
// those that are NaN, and the first if asked. The result is valid until the
// next call.
func (s *Sums) least(first bool) []int { return s.extremes(1, first) }

// Greatest is least for the greatest sum.
func (s *Sums) Greatest(first bool) []int { return s.extremes(-1, first) }

// slack is a relative difference beyond which two square roots surely differ.
const slack = 0x1p-48

func (s *Sums) extremes(sign float64, first bool) []int {
	picked := s.picked[:0]
	if len(s.values) == 0 {
		picked = slices.Grow(picked, s.rows)
		for row := range s.rows {
			picked = append(picked, row)
		}
	} else {
		masks := s.masks[:(len(s.values)+63)/64]
		mark(masks, s.values, sign, slack)
		if first {
			masks[0] |= 1
		}
		for i, mask := range masks {
			for ; mask != 0; mask &= mask - 1 {
				if row := i*64 + bits.TrailingZeros64(mask); row < s.rows {
					picked = append(picked, row)
				}
			}
		}
	}
	s.picked = picked
	return picked
}
