// Resident loads rows in several ways, and passes over them again and again.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

type place struct {
	name string
	at   []float64
}

type spot struct{ x, y float64 }

var spots []spot

func open() *os.File {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	return f
}

func number(cell string) float64 {
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		log.Fatal(err)
	}
	return x
}

func numbers(cells []string) (p []float64) {
	for _, cell := range cells {
		p = append(p, number(cell))
	}
	return p
}

func distance(a, b []float64) (sum float64) {
	for i := range a {
		d := a[i] - b[i]
		sum += d * d
	}
	return sum
}

func byIndex() [][]float64 {
	records, err := csv.NewReader(open()).ReadAll()
	if err != nil {
		log.Fatal(err)
	}
	records = records[1:]
	points := make([][]float64, len(records))
	for i, rec := range records {
		points[i] = make([]float64, len(rec))
		for j, cell := range rec {
			points[i][j] = number(cell)
		}
	}
	return points
}

func cluster(points [][]float64, k int) {
	var centres [][]float64
	for _, p := range points[:k/2] {
		centres = append(centres, slices.Clone(p))
	}
	for len(centres) < k {
		centres = append(centres, slices.Clone(points[len(centres)*7919%len(points)]))
	}
	labels := make([]int, len(points))
	for range 4 {
		sums, counts := make([][]float64, k), make([]int, k)
		for c := range sums {
			sums[c] = make([]float64, len(points[0]))
		}
		moved := 0
		for i, p := range points {
			best, least := 0, math.Inf(1)
			for c, centre := range centres {
				if d := distance(p, centre); d < least {
					best, least = c, d
				}
			}
			if labels[i] != best {
				labels[i] = best
				moved++
			}
			counts[best]++
			for j, x := range p {
				sums[best][j] += x
			}
		}
		for c := range centres {
			for j := range centres[c] {
				centres[c][j] = sums[c][j] / float64(counts[c])
			}
		}
		fmt.Println(moved, centres, len(points), cap(points))
	}
}

func byAppending() {
	var places []place
	for in := bufio.NewScanner(open()); in.Scan(); {
		cells := strings.Split(in.Text(), ",")
		places = append(places, place{cells[0], numbers(cells[1:])})
	}
	weights := make([]float64, len(places))
	for i := range weights {
		weights[i] = float64(i % 7)
	}
	for round := range 3 {
		from := places[round*len(places)/3].at
		var far []place
		rest := places[round:]
		for i := range rest {
			if math.Sqrt(distance(rest[i].at, from))*weights[i] > 120 {
				far = append(far, rest[i])
			}
		}
		fmt.Println(far, cap(places), cap(places[len(places)-1].at))
	}
	fmt.Println(places[:cap(places)][cap(places)-1].name, &places[5].at[0] == nil)
	if n := len(places); len(os.Args) > 3 {
		fmt.Println(weights[n+1] + places[n+2].at[0])
	} else if len(os.Args) > 2 {
		fmt.Println(places[n].name, noisy())
	}
}

func noisy() int {
	fmt.Println("evaluated first")
	return 0
}

func inPackageVariable() {
	var names []string
	for in := bufio.NewScanner(open()); in.Scan(); {
		cells := strings.Split(in.Text(), ",")
		spots = append(spots, spot{number(cells[0]), number(cells[1])})
		names = append(names, cells[2])
	}
	for round := range 2 {
		from := spots[round*1000]
		for i, s := range spots {
			fmt.Printf("%s %.2f ", names[i], math.Atan2(s.y-from.y, s.x-from.x))
		}
	}
}

// twice keeps each row in two slices, and changes it through the second.
func twice() {
	var points, same [][]float64
	for in := bufio.NewScanner(open()); in.Scan(); {
		p := numbers(strings.Split(in.Text(), ","))
		points, same = append(points, p), append(same, p)
	}
	same[len(same)/2][0] = 1e6
	for _, p := range points {
		fmt.Printf("%.2f ", math.Hypot(p[0], p[1]))
	}
}

func main() {
	log.SetFlags(0)
	cluster(byIndex(), 8)
	inPackageVariable()
	twice()
	byAppending()
}
