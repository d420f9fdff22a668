// A pass that only stores each record's result at its index does not need real records. The index is the body's own.
//
//oracle:input points arg
package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"strconv"
)

func open() *csv.Reader {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	return csv.NewReader(f)
}

func norm(rec []string) (sum float64) {
	for _, cell := range rec {
		x, _ := strconv.ParseFloat(cell, 64)
		sum += x * x
	}
	return sum
}

func main() {
	records, err := open().ReadAll() // want "kept as text"
	if err != nil {
		log.Fatal(err)
	}
	norms := make([]float64, len(records))
	for i, rec := range records { // want ordered "norms and i"
		norms[i] = norm(rec)
	}
	fmt.Println(norms)

	again, _ := open().ReadAll() // want "kept as text"
	shifted := make([]float64, len(again)+5)
	for i, rec := range again[min(1, len(again)):] { // want ordered
		sum := norm(rec)
		i += 5
		shifted[i] = sum
	}
	fmt.Println(shifted)
}
