// A table that is handed on, cut, sorted with ties, passed over and written.
//
//oracle:input sales stdin
package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"slices"
	"sort"
	"strconv"
)

type byProduct [][]string

func (x byProduct) Len() int           { return len(x) }
func (x byProduct) Less(i, j int) bool { return x[i][4] > x[j][4] }
func (x byProduct) Swap(i, j int)      { x[i], x[j] = x[j], x[i] }

func load() ([][]string, error) {
	all, err := csv.NewReader(os.Stdin).ReadAll() // want "all stays in chunks"
	if err != nil {
		return nil, err
	}
	return all, nil
}

func main() {
	records, err := load()
	if err != nil {
		log.Fatal(err)
	}
	header, rows := records[0], records[1:]
	column := slices.Index(header, "quantity")
	units := map[string]int{}
	for _, rec := range rows { // want keyed
		n, _ := strconv.Atoi(rec[column])
		units[rec[3]] += n
	}
	fmt.Println(len(rows), units)

	sort.Slice(records[1:], func(i, j int) bool { return records[i+1][3] < records[j+1][3] })
	sort.Stable(byProduct(rows))
	slices.SortFunc(rows, func(a, b []string) int {
		x, _ := strconv.ParseFloat(a[6], 64)
		y, _ := strconv.ParseFloat(b[6], 64)
		return cmp.Compare(y, x)
	})
	w := csv.NewWriter(os.Stdout)
	if err := w.WriteAll(records[:len(records)/2]); err != nil {
		log.Fatal(err)
	}
	if len(rows) > 10 {
		rows = rows[:10]
	}
	for place, rec := range rows { // want ordered
		fmt.Println(place+1, rec[0], rec[6], records[0][6])
	}
}
