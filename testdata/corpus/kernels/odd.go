// Ragged rows, NaN, infinities and ties, and sweeps that must still visit every row.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

func manhattan(a, b []float64) float64 {
	sum := 0.0
	for j, y := range b {
		sum += math.Abs(a[j] - y)
	}
	return sum
}

func squared(a, b []float64) float64 {
	sum := 0.0
	for j := range a {
		d := a[j] - b[j]
		sum += float64(d * d)
	}
	return sum
}

func main() {
	points := load()
	if len(points) < 100 || len(points[0]) < 4 {
		return
	}
	var centres [][]float64
	for c := range 70 {
		centres = append(centres, append([]float64(nil), points[c%30]...))
	}
	centres[0][0], centres[9][0], centres[11] = math.NaN(), math.Inf(1), append(centres[11], 0)
	points[50][0], points[51][0] = math.Inf(1), math.NaN()

	for _, p := range points { // want reduce "vector kernel.*can win"
		best, least := -1, 0.0
		for c, centre := range centres {
			if d := squared(p, centre); c == 0 || d < least {
				best, least = c, d
			}
		}
		fmt.Println(best, math.Float64bits(least))
	}

	for _, p := range points { // want reduce "vector kernel[^,]*$"
		improved, least := 0, math.Inf(1)
		for _, centre := range centres {
			if d := squared(p, centre); d < least {
				improved, least = improved+1, d
			}
		}
		fmt.Println(improved)
	}

	for _, p := range points { // want reduce "vector kernel[^,]*$"
		least, second := math.Inf(1), math.Inf(1)
		for _, centre := range centres {
			if d := squared(p, centre); d < least {
				least, second = d, least
			}
		}
		fmt.Println(second)
	}

	for i, p := range points { // want reduce "vector kernel[^,]*$"
		best, least := 0, math.Inf(1)
		for c, centre := range centres {
			if c == i {
				continue
			}
			if d := squared(p, centre); d < least {
				best, least = c, d
			}
		}
		fmt.Println(best)
	}

	// A short row wins, and then a long one panics.
	centres[11], centres[20] = centres[11][:2], centres[20][:3]
	points[90] = points[90][:3]
	for _, p := range points { // want reduce "vector kernel.*can win"
		best, least := 0, math.Inf(1)
		for c, centre := range centres {
			if d := manhattan(p, centre); d <= least {
				best, least = c, d
			}
		}
		fmt.Println(best, least)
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
