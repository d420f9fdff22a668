// Bootstrap prints a 90% interval for each product's mean quantity. A few
// products hold most of the rows. Its lines come in map order.
package main

import (
	"encoding/csv"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
)

func interval(product string, xs []float64) (low, high float64) {
	rng := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(product))), 1))
	means := make([]float64, 400)
	for i := range means {
		for range xs {
			means[i] += xs[rng.IntN(len(xs))]
		}
		means[i] /= float64(len(xs))
	}
	slices.Sort(means)
	return means[20], means[379]
}

func main() {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	r := csv.NewReader(f)
	r.FieldsPerRecord = -1
	groups := map[string][]float64{}                            // want "groups is split by"
	for rec, err := r.Read(); err == nil; rec, err = r.Read() { // want keyed
		if x, err := strconv.ParseFloat(rec[5], 64); err == nil {
			groups[rec[4]] = append(groups[rec[4]], x)
		}
	}
	for product, xs := range groups { // want reduce
		low, high := interval(product, xs)
		fmt.Println(product, len(xs), low, high)
	}
}

//oracle:input sales arg
//oracle:anyorder
