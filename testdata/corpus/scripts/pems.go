// Pems estimates each freeway station's flow as a step function of occupancy.
package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
)

type reading struct {
	station   int
	flow      float64
	occupancy float64
}

type bin struct {
	station         int
	right, mean, sd float64
	n               int
}

func columnNames() []string {
	names := []string{"timeperiod", "station"}
	for lane := 1; lane <= 8; lane++ {
		for _, measure := range []string{"flow", "occupancy", "speed"} {
			names = append(names, measure+strconv.Itoa(lane))
		}
	}
	return names
}

func readFile(path string, cols []int) ([]reading, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var in io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		if in, err = gzip.NewReader(f); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var rows []reading // want "rows stays in chunks"
	r := csv.NewReader(in)
	for { // want reduce
		rec, err := r.Read()
		if err == io.EOF {
			return rows, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if rec[cols[1]] == "" || rec[cols[2]] == "" {
			continue
		}
		var row reading
		if row.station, err = strconv.Atoi(rec[cols[0]]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if row.flow, err = strconv.ParseFloat(rec[cols[1]], 64); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if row.occupancy, err = strconv.ParseFloat(rec[cols[2]], 64); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		rows = append(rows, row)
	}
}

// edges returns the bins' right ends: every 200th occupancy, at least 0.01 apart.
func edges(rows []reading) []float64 {
	var xs []float64
	for _, r := range rows {
		if r.occupancy < 1 {
			xs = append(xs, r.occupancy)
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

func binnedMeans(rows []reading) []bin {
	ends := edges(rows)
	flows := make([][]float64, len(ends))
	for _, r := range rows {
		i := sort.Search(len(ends), func(i int) bool { return r.occupancy < ends[i] })
		if i < len(ends) {
			flows[i] = append(flows[i], r.flow)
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
		bins[i] = bin{rows[0].station, ends[i], mean, math.Sqrt(squares / float64(len(xs)-1)), len(xs)}
	}
	return bins
}

func main() {
	log.SetFlags(0)
	files, err := filepath.Glob(filepath.Join(os.Args[1], "*"))
	if err != nil {
		log.Fatal(err)
	}
	var cols []int
	for _, name := range []string{"station", "flow2", "occupancy2"} {
		cols = append(cols, slices.Index(columnNames(), name))
	}

	var pems []reading           // want "pems stays in chunks"
	for _, path := range files { // want ordered
		rows, err := readFile(path, cols)
		if err != nil {
			log.Fatal(err)
		}
		pems = append(pems, rows...)
	}

	byStation := map[int][]reading{} // want "byStation is split by"
	for _, r := range pems {         // want keyed
		byStation[r.station] = append(byStation[r.station], r)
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
//oracle:floats
