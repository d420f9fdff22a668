// Described is the pems script with no reading code: described.yaml says what fills
// the variable pems. On well-formed files it prints what the pems script prints.
package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
)

type Reading struct {
	Timeperiod                string
	Station                   int
	Flow1, Occupancy1, Speed1 float64
	Flow2, Occupancy2, Speed2 float64
	Flow3, Occupancy3, Speed3 float64
	Flow4, Occupancy4, Speed4 float64
	Flow5, Occupancy5, Speed5 float64
	Flow6, Occupancy6, Speed6 float64
	Flow7, Occupancy7, Speed7 float64
	Flow8, Occupancy8, Speed8 float64
}

type bin struct {
	station         int
	right, mean, sd float64
	n               int
}

var pems []Reading // want "pems stays in chunks"

// edges returns the bins' right ends: every 200th occupancy, at least 0.01 apart.
func edges(rows []Reading) []float64 {
	var xs []float64
	for _, r := range rows {
		if r.Occupancy2 < 1 {
			xs = append(xs, r.Occupancy2)
		}
	}
	sort.Float64s(xs)
	var ends []float64
	last := 0.0
	for i := 200; i < len(xs); i += 200 {
		if xs[i] >= last+0.01 {
			last = xs[i]
			ends = append(ends, last)
		}
	}
	return append(ends, 1)
}

func binnedMeans(rows []Reading) []bin {
	ends := edges(rows)
	flows := make([][]float64, len(ends))
	for _, r := range rows {
		i := sort.Search(len(ends), func(i int) bool { return r.Occupancy2 < ends[i] })
		if i < len(ends) {
			flows[i] = append(flows[i], r.Flow2)
		}
	}
	bins := make([]bin, len(ends))
	for i, xs := range flows {
		var sum, squares float64
		for _, x := range xs {
			sum += x
		}
		mean := sum / float64(len(xs))
		for _, x := range xs {
			squares += (x - mean) * (x - mean)
		}
		bins[i] = bin{rows[0].Station, ends[i], mean, math.Sqrt(squares / float64(len(xs)-1)), len(xs)}
	}
	return bins
}

func main() {
	byStation := map[int][]Reading{} // want "byStation is split by"
	for _, r := range pems {         // want keyed
		if !math.IsNaN(r.Flow2) && !math.IsNaN(r.Occupancy2) {
			byStation[r.Station] = append(byStation[r.Station], r)
		}
	}

	var results []bin
	for _, station := range slices.Sorted(maps.Keys(byStation)) { // want ordered
		results = append(results, binnedMeans(byStation[station])...)
	}

	fmt.Println("station,right_end_occ,mean_flow,sd_flow,number_observed")
	for _, b := range results { // want reduce
		fmt.Printf("%d,%v,%v,%v,%d\n", b.station, b.right, b.mean, b.sd, b.n)
	}
}

//oracle:input pems arg
//oracle:data described.yaml
