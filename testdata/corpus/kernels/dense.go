// Slices that are added to the one that a row's index picks, some of which overlap, are too short or do not exist.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

func class(p []float64, classes int) int {
	return int(math.Abs(math.Sin(p[0])*math.Cos(p[1])*1000)) % classes
}

func table(rows, width int) [][]float64 {
	t := make([][]float64, rows)
	for i := range t { // want reduce
		t[i] = make([]float64, width)
	}
	return t
}

func main() {
	points := load()
	width := len(points[0])

	sums := table(7, width)
	for _, p := range points { // want keyed "keyed: sums"
		c := class(p, 7)
		for j, x := range p {
			sums[c][j] += x
		}
	}
	fmt.Println(sums)

	flat := make([]float64, width+7)
	shifted := make([][]float64, 7)
	for c := range shifted {
		shifted[c] = flat[c:]
	}
	for i := range points { // want keyed "keyed: shifted"
		c := class(points[i], 7)
		for j := 0; j < width; j++ {
			shifted[c][j] += points[i][j]
		}
	}
	fmt.Println(flat)

	arrays := make([]struct{ sum [3]float64 }, 5)
	total := make([]float64, width)
	for _, p := range points { // want ordered+keyed "keyed: arrays" "ordered: total"
		c := class(p, 5)
		for j := range 3 {
			arrays[c].sum[j] += p[j]
		}
		for j := range p {
			total[j] += p[j]
		}
	}
	fmt.Println(arrays, total)

	for _, p := range points { // want ordered+reduce "ordered: .*row"
		c := class(p, 7)
		row := sums[c]
		if p[0] > 0 {
			c = 0
		}
		for j, x := range p {
			row[j] += x
		}
		fmt.Println(c)
	}
	fmt.Println(sums)

	for i, p := range points {
		c := class(p, i+1)
		for j := range p {
			points[c][j] += p[j]
		}
	}
	fmt.Println(points[:min(9, len(points))])

	rare := table(300, width)
	rare[211] = rare[211][:width-1]
	for _, p := range load() { // want keyed
		c := class(p, 300)
		for j, x := range p {
			rare[c][j] += x
		}
	}
	fmt.Println(rare)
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
