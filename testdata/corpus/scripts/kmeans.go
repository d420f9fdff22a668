// Kmeans clusters the rows of a numeric CSV file with Lloyd's algorithm.
package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
)

const (
	k         = 32
	maxRounds = 20
)

func load(path string) [][]float64 {
	f, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	records, err := csv.NewReader(f).ReadAll()
	if err != nil {
		log.Fatal(err)
	}
	points := make([][]float64, len(records))
	for i, rec := range records { // want ordered "points and i"
		points[i] = make([]float64, len(rec))
		for j, cell := range rec {
			if points[i][j], err = strconv.ParseFloat(cell, 64); err != nil {
				log.Fatal(err)
			}
		}
	}
	return points
}

func distance(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		d := a[i] - b[i]
		sum += d * d
	}
	return sum
}

func nearest(p []float64, centroids [][]float64) (int, float64) {
	best, least := 0, math.Inf(1)
	for c, centroid := range centroids {
		if d := distance(p, centroid); d < least {
			best, least = c, d
		}
	}
	return best, least
}

func main() {
	log.SetFlags(0)
	points := load(os.Args[1])
	if len(points) < k {
		log.Fatalf("need %d points, have %d", k, len(points))
	}
	centroids := make([][]float64, k)
	for c := range centroids { // want reduce
		centroids[c] = slices.Clone(points[c])
	}
	labels := make([]int, len(points))

	for round := 1; round <= maxRounds; round++ {
		sums := make([][]float64, k)
		for c := range sums {
			sums[c] = make([]float64, len(points[0]))
		}
		counts := make([]int, k)
		moved, inertia := 0, 0.0
		for i, p := range points { // want ordered+keyed+reduce "vector kernel.*can win" "keyed: sums"
			c, d := nearest(p, centroids)
			if labels[i] != c {
				labels[i] = c
				moved++
			}
			inertia += d // want "-reassociate would"
			counts[c]++
			for j, x := range p {
				sums[c][j] += x
			}
		}
		for c := range centroids {
			for j := range sums[c] {
				if counts[c] > 0 {
					centroids[c][j] = sums[c][j] / float64(counts[c])
				}
			}
		}
		fmt.Println("round", round, "moved", moved, "inertia", inertia)
		if moved == 0 {
			break
		}
	}
	for _, centroid := range centroids { // want serial
		fmt.Println(centroid)
	}
}

//oracle:input points arg
//oracle:floats
