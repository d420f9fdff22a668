// Points as arrays, as fields and in one flat slice.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

type vector [6]float64

type place struct{ X, Y, Z float64 }

func (p place) to(q place) float64 {
	dx, dy, dz := p.X-q.X, p.Y-q.Y, p.Z-q.Z
	return math.Sqrt(dx*dx + dy*dy + dz*dz)
}

func squared(a, b vector) (sum float64) {
	for j := range a {
		sum += math.Pow(a[j]-b[j], 2)
	}
	return
}

func main() {
	const k, dims = 37, 6
	var vectors []vector
	var places []place
	var flat []float64
	for _, row := range load() { // want ordered+reduce
		var v vector
		copy(v[:], row)
		vectors, places, flat = append(vectors, v), append(places, place{math.Round(v[0]), math.Round(v[1]), v[2]}), append(flat, v[:]...)
	}
	if len(vectors) < k {
		return
	}
	vectors[3][1], vectors[k+1][1] = 3e-162, 1e-161

	centres := vectors[:k]
	for _, v := range vectors { // want reduce "vector kernel.*can win"
		best, least := 0, squared(v, centres[0])
		for c := 1; c < len(centres); c++ {
			if d := squared(v, centres[c]); d < least {
				best, least = c, d
			}
		}
		fmt.Println(best, least)
	}

	towns := places[:k]
	for _, p := range places { // want reduce "vector kernel.*can win"
		best, least := -1, 0.0
		for c, town := range towns {
			if d := p.to(town); best < 0 || d <= least {
				best, least = c, d
			}
		}
		fmt.Println(best, least)
	}

	for i := range len(flat) / dims { // want reduce "vector kernel.*can win"
		best, most := 0, math.Inf(-1)
		for c := 0; c < k; c++ {
			dot := 0.0
			for j := 0; j < dims; j++ {
				dot += flat[i*dims+j] * flat[c*dims+j]
			}
			if most < dot {
				best, most = c, dot
			}
		}
		fmt.Println(best, most)
	}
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
//oracle:floats
