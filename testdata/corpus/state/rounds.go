// Rounds over one set of data: the pass is divided, not the rounds.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

func main() {
	var points [][3]float64
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		points = append(points, [3]float64{v / 50, float64(len(name)), float64(len(cell))})
	}
	weights := make([]float64, 2)
	for round := range 12 { // want serial
		slope := make([]float64, 2)
		for _, p := range points { // want ordered
			miss := -p[0]
			for j, w := range weights {
				miss += float64(w * math.Atan(p[j+1]))
			}
			for j := range slope {
				slope[j] += float64(miss * p[j+1])
			}
		}
		for j := range weights {
			weights[j] -= slope[j] / float64((round+9)*len(points))
		}
	}
	fmt.Println(weights)
}
