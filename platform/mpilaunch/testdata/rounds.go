// Rounds passes over the same points again and again.
package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand"
	"slices"
	"strings"
)

type vector []float64

type site struct {
	name string
	at   []float64
}

func distance(a, b []float64) (sum float64) {
	for i := range a {
		d := a[i] - b[i]
		sum += d * d
	}
	return sum
}

func scatter(rng *rand.Rand, n int) (points [][]float64) {
	for range n {
		p := make([]float64, 16)
		for j := range p {
			p[j] = rng.NormFloat64()
		}
		points = append(points, p)
	}
	return points
}

func cluster(points [][]float64, k int) {
	var centres [][]float64
	for _, p := range points[:k] {
		centres = append(centres, slices.Clone(p))
	}
	for range 6 {
		sums, counts := make([][]float64, k), make([]int, k)
		for c := range sums {
			sums[c] = make([]float64, 16)
		}
		inertia := 0.0
		for _, p := range points {
			best, least := 0, math.Inf(1)
			for c, centre := range centres {
				if d := distance(p, centre); d < least {
					best, least = c, d
				}
			}
			inertia += least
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
		fmt.Println(inertia, centres)
	}
}

// farthest returns pointers into its two slices, which must be the script's own.
func farthest(sites []site, weights []float64, from []float64) (found []*site) {
	for i := range sites {
		if weights[i]*distance(sites[i].at, from) > 20 {
			found = append(found, &sites[i])
		}
	}
	return found
}

// drifting changes its points between rounds, so no rank may keep them.
func drifting(points [][]float64) {
	for _, p := range points {
		fmt.Printf("%.3f ", math.Atan2(p[0], p[1]))
	}
}

// norms is given other slices of the same points in turn.
func norms(points [][]float64) {
	for _, p := range points {
		fmt.Printf("%.3f ", math.Hypot(p[0], p[1]))
	}
}

// bySector adds rows that have a named type.
func bySector(points []vector) []vector {
	sums := []vector{make(vector, 16), make(vector, 16), make(vector, 16), make(vector, 16)}
	for _, p := range points {
		sector := int(math.Abs(math.Atan2(p[0], p[1])))
		for j, x := range p {
			sums[sector][j] += x
		}
	}
	return sums
}

// windows is lent the same buffer again and again, with other bytes in it.
func windows(text string) {
	for r := bufio.NewReaderSize(strings.NewReader(text), 1000); ; r.Discard(1000) {
		window, err := r.Peek(1000)
		if err != nil {
			return
		}
		for _, c := range window {
			fmt.Printf("%.3f ", math.Log(float64(c)))
		}
	}
}

func main() {
	rng := rand.New(rand.NewSource(1))
	points := scatter(rng, 3000)
	cluster(points, 9)

	var vectors []vector
	for _, p := range points {
		vectors = append(vectors, p)
	}
	fmt.Println(bySector(vectors))
	windows(fmt.Sprint(points[:10]))

	var sites []site
	var weights []float64
	for _, p := range points {
		sites, weights = append(sites, site{fmt.Sprint(rng.Intn(1000)), p}), append(weights, rng.Float64())
	}
	for round := range 3 {
		found := farthest(sites, weights, points[round])
		last := slices.IndexFunc(sites, func(s site) bool { return &s.at[0] == &found[len(found)-1].at[0] })
		fmt.Println(len(found), found[0].name, found[len(found)-1] == &sites[last])
		norms(points[round*100:][:2000])
	}

	var moving [][]float64
	for range 1000 {
		moving = append(moving, []float64{rng.Float64(), 1})
	}
	for round := range 3 {
		drifting(moving)
		moving[round*333][0]++
	}
}
