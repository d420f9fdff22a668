// Sorts reads a file whole, sorts it in the way that its last argument names, and writes it.
package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"sort"
	"strconv"
)

func number(s string) float64 {
	x, _ := strconv.ParseFloat(s, 64)
	return x
}

func main() {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	log.SetFlags(0)
	records, err := csv.NewReader(f).ReadAll()
	if err != nil {
		log.Fatal(err)
	}
	column, _ := strconv.Atoi(os.Args[2])
	rows := records[1:]
	switch os.Args[3] {
	case "stable":
		sort.SliceStable(rows, func(i, j int) bool { return rows[i][column] < rows[j][column] })
	case "unstable":
		sort.Slice(rows, func(i, j int) bool { return rows[i][column] > rows[j][column] })
	case "twice":
		sort.Slice(rows, func(i, j int) bool { return rows[i][1] < rows[j][1] })
		sort.SliceStable(rows, func(i, j int) bool { return number(rows[i][column]) < number(rows[j][column]) })
	}
	w := csv.NewWriter(os.Stdout)
	w.Write(rows[len(rows)/2])
	if err := w.WriteAll(records); err != nil {
		log.Fatal(err)
	}
	// pass
	for _, row := range rows {
		fmt.Println(row[0], len(row[1]))
	}
}
