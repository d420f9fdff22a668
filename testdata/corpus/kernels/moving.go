// Sums that look like a kernel's, but whose matrix, point or starting value changes.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

func squared(a, b []float64) float64 {
	sum := 0.0
	for j := range a {
		d := a[j] - b[j]
		sum += d * d
	}
	return sum
}

func main() {
	points := load()
	if len(points) < 20 {
		return
	}
	centres := points[:20]

	// Each point pulls its centre towards it.
	for _, p := range points {
		best, least := 0, math.Inf(1)
		for c, centre := range centres { // want reduce
			if d := squared(p, centre); d < least {
				best, least = c, d
			}
		}
		centres[best][0] += (p[0] - centres[best][0]) / 3
		fmt.Println(best, least)
	}

	for _, p := range points { // want reduce
		q := append([]float64(nil), p...)
		total := 0.0
		for _, centre := range centres {
			total += squared(q, centre)
			q[0]++
		}
		fmt.Println(total)
	}

	for _, p := range points { // want reduce
		sum, last := 0.0, 0.0
		for _, centre := range centres {
			for j := range p {
				sum += math.Abs(p[j] - centre[j])
			}
		}
		for _, centre := range centres {
			part := 0.0
			for j := range p {
				last = p[j] - centre[j]
				part += last * last
			}
			sum += part
		}
		fmt.Println(sum, last)
	}

	// Only a row that could never win panics.
	names := make([]string, 19)
	for _, p := range points[:15] { // want reduce
		name, least := "", math.Inf(1)
		for c, centre := range centres {
			candidate := names[c]
			if d := squared(p, centre); d < least {
				name, least = candidate, d
			}
		}
		fmt.Println(name, least)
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
