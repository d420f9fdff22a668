// Sums that -reassociate frees from the rows' order, and some that it must leave alone.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

type fit struct {
	loss     float64
	gradient []float64
}

var spent float64

// coarse keeps every sum exact, so that the order of its terms cannot show.
func coarse(x float64) float64 {
	if x = math.Sin(x) * 16; math.IsNaN(x) {
		return 0
	}
	return math.Round(x)
}

func (f *fit) step(points [][]float64) {
	for _, p := range points { // want reduce
		miss := coarse(p[0] + p[1])
		f.loss = f.loss + math.Abs(miss) // want "f.loss is reassociated"
		for j, x := range p {
			f.gradient[j] -= miss + coarse(x) // want "f.gradient is reassociated"
		}
	}
}

func main() {
	points := load()
	f := &fit{gradient: make([]float64, len(points[0]))}
	for range 3 {
		f.step(points)
		fmt.Println(f.loss, f.gradient)
	}

	total, running := 0.5, 0.0
outer:
	for i, p := range points { // want ordered+reduce
		x := coarse(p[0])
		if i > 1000 {
			break outer
		}
		total += x // want "total is reassociated"
		if running += x; running > 40 {
			running = float64(i % 7)
		}
	}
	fmt.Println(total, running)

	peek := func() float64 { return spent }
	most := 0.0
	for _, p := range points { // want ordered
		spent += coarse(p[0])
		most = max(most, peek())
	}
	fmt.Println(spent, most)
}

func load() [][]float64 {
	data, _ := os.ReadFile(os.Args[1])
	var rows [][]float64
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n") { // want reduce
		var row []float64
		for _, cell := range strings.Split(line, ",") {
			x, _ := strconv.ParseFloat(cell, 64)
			row = append(row, x)
		}
		rows = append(rows, row)
	}
	return rows
}

//oracle:input points arg
//oracle:reassociate
