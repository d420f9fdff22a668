// Neighbours prints how far each of the first points is from its fifth nearest neighbour.
package main

import (
	"fmt"
	"math"
	"os"
	"sort"
	"strconv"
	"strings"
)

func main() {
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		panic(err)
	}
	var points [][]float64
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n") { // want reduce
		var p []float64
		for _, cell := range strings.Split(line, ",") {
			x, _ := strconv.ParseFloat(cell, 64)
			p = append(p, x)
		}
		points = append(points, p)
	}
	for i, q := range points[:len(points)/100] { // want reduce
		var distances []float64
		for _, p := range points {
			d := 0.0
			for j := range p {
				d += math.Abs(p[j] - q[j])
			}
			distances = append(distances, d)
		}
		sort.Float64s(distances)
		fmt.Println(i, distances[5])
	}
}

//oracle:input points arg
