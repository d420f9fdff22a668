package kernel

import (
	"math"
	"unsafe"
)

// A screen rules out the rows that are surely not the nearest to a point, for a sixth of the work of the exact sums.
//
// Let x and y be the point and a row, less the mean of all rows. Their distance is |x|² + (|y|² - 2x·y), and the
// bracket, the row's score, is one float32 multiply-add for each coordinate. With u = 2⁻²⁴, narrowing x, y and |y|² and
// rounding each partial sum change it by about (width+3)·u·(|x|+|y|)² at most, which is less than
//
//	e = 2·(width+4)·u·(|x|² + reach),    where reach is the greatest |y|².
//
// So a row whose score is more than 2e above the least is farther than that row. The margin is twice 2e: the rest
// covers, many times over, the rounding of the margin itself and of the script's float64 sums and their roots.
type screen struct {
	mean []float64 // padded with zeros to a multiple of four coordinates, as the rows are
	// For each block of rows, |y|² and then each coordinate of -2y. Spare rows have an infinite score.
	blocks        []float32
	reach, margin float32
	rows          []float64 // as the script has them, one after another
}

const (
	screenBlock = 32
	maxScreened = 1 << 18 // coordinates, each of which takes 12 more bytes
)

// A screen is made only between these bounds on reach, so that underflow is far below the margin and no score can
// overflow while |x|² does not.
const leastReach, greatestReach = 0x1p-60, 0x1p60

func (m *Matrix) at(row, j int) float64 { return m.groups[(row/lanes*m.width+j)*lanes+row%lanes] }

// newScreen returns nil if the rows are too few or too short to gain by one, or if any is out of the ordinary.
func newScreen(m *Matrix) *screen {
	squares := m.term == Square || m.term == RoundedSquare || m.term == Power
	if !canScreen() || !squares || m.rows < 12 || m.width < 4 || m.rows*m.width < 256 || m.width > 1<<12 || m.rows*m.width > maxScreened {
		return nil
	}
	width := (m.width + 3) &^ 3
	sc := &screen{mean: make([]float64, width), rows: make([]float64, 0, m.rows*m.width), margin: 8 * float32(m.width+4) * 0x1p-24}
	for row := range m.rows {
		for j := range m.width {
			sc.mean[j], sc.rows = sc.mean[j]+m.at(row, j)/float64(m.rows), append(sc.rows, m.at(row, j))
		}
	}
	rows, reach := (m.rows+screenBlock-1)&^(screenBlock-1), 0.0
	sc.blocks = make([]float32, rows*(1+width))
	for row := range rows {
		lane, norm := sc.blocks[row/screenBlock*screenBlock*(1+width)+row%screenBlock:], 0.0
		if row >= m.rows {
			lane[0] = float32(math.Inf(1))
			continue
		}
		for j := range m.width {
			y := m.at(row, j) - sc.mean[j]
			lane[(1+j)*screenBlock], norm = float32(-2*y), norm+y*y
		}
		lane[0], reach = float32(norm), max(reach, norm)
	}
	if sc.reach = float32(reach); !(leastReach <= reach && reach <= greatestReach) { // A row that was not packed is NaN.
		return nil
	}
	return sc
}

// screening is what a Sums needs for a screen.
type screening struct {
	of *screen // for which the room was made
	// Room has a stretch for each point, and one to spare: eight lanes of a limit on its scores, its coordinates, and its scores.
	room    []float32
	stretch int      // in bytes
	passed  []passed // with three to spare
	// Ahead are the points that have been screened, of which so many have been asked about.
	ahead [][]float64
	taken int
	// A point that leaves several rows costs both the screen and the sums. If many do, the next few skip the screen.
	rest int
	// The first row and the one that has passed, and the sum of that, which is NaN after Compute.
	pair  [2]int
	sum   float64
	exact bool // the screen's sums are the script's
}

// A passed is the only row that passes the screen, with its rounded squares. The row is -1 if several do.
type passed struct {
	row  int
	sum  float64
	X, Y uintptr // where the point and a row are; only runScreen uses them
}

const (
	restingPoints = 8
	// Each step of a screen waits for the one before, so the processor is kept busy by taking several points through each.
	mostPoints = 32
	roomFloats = 4096
)

// Nearest is Compute and then [Sums.least], but knows only the sums of the rows that it returns, and may not know those.
func (s *Sums) Nearest(m *Matrix, point []float64, n int, first bool) []int {
	s.ahead = nil
	if s.screen(m, [][]float64{point}, n) > 0 && s.passed[0].row >= 0 {
		return s.take(&s.passed[0], first)
	}
	s.Compute(m, point, n)
	return s.least(first)
}

// NearestAhead is Nearest for the first of some points. It is faster if the next calls are for those that follow,
// none of which may change meanwhile.
func NearestAhead[P ~[]float64](s *Sums, m *Matrix, points []P, n int, first bool) []int {
	return s.nearestAhead(m, *(*[][]float64)(unsafe.Pointer(&points)), n, first)
}

func (s *Sums) nearestAhead(m *Matrix, points [][]float64, n int, first bool) []int {
	if s.taken >= len(s.ahead) || &s.ahead[s.taken] != &points[0] || s.of != m.screen || n != m.width {
		s.ahead, s.taken = points[:s.screen(m, points, n)], 0
	}
	if s.taken++; s.taken <= len(s.ahead) && s.passed[s.taken-1].row >= 0 {
		return s.take(&s.passed[s.taken-1], first)
	}
	s.Compute(m, points[0], n)
	return s.least(first)
}

// screen takes the first few points through the matrix's screen, and returns how many.
func (s *Sums) screen(m *Matrix, points [][]float64, n int) (count int) {
	sc := m.screen
	if s.rest > 0 {
		s.rest--
		return 0
	} else if sc == nil || !canScreen() || n != m.width { // The matrix may come from another rank.
		return 0
	}
	if s.of != sc {
		floats := lanes + len(sc.mean) + len(sc.blocks)/(1+len(sc.mean))
		most := min(1+roomFloats/floats, mostPoints)
		s.of, s.stretch, s.passed, s.room = sc, 4*floats, make([]passed, most+3), make([]float32, floats*(most+1))
		s.exact = m.term == RoundedSquare || m.term == Square && !fuses
	}
	for most := min(len(points), len(s.passed)-3); count < most && len(points[count]) >= n; {
		count++
	}
	if count > 0 {
		// If a point is too large or is no number, its limit is infinite or NaN, and every row passes.
		runScreen(sc, points[:count], n, &s.screening, &points[min(count, len(points)-count)])
		if s.passed[count-1].row < 0 {
			s.rest = restingPoints
		}
	}
	return count
}

// take returns the rows for a point that has left only one.
func (s *Sums) take(p *passed, first bool) []int {
	s.values, s.pair[1], s.sum = s.values[:0], p.row, p.sum
	if first && p.row > 0 {
		return s.pair[:]
	}
	return s.pair[1:]
}
