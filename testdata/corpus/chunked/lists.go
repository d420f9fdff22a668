// Slices that can be chunked, in every way that one is made, handed over and used.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"sort"
	"strconv"
	"strings"
)

type sample struct {
	name, unused string
	value        float64
}

var text string

func lines() *bufio.Scanner { return bufio.NewScanner(strings.NewReader(text)) }

func parse(line string) sample {
	name, value, _ := strings.Cut(line, ";")
	x, _ := strconv.ParseFloat(value, 64)
	return sample{name, line, x}
}

func named() (rows []sample, err error) { // want "rows stays in chunks.*only name, value would spill"
	defer fmt.Println("read")
	in := lines()
	for in.Scan() { // want reduce
		rows = append(rows, parse(in.Text()))
	}
	if err = in.Err(); err != nil {
		return nil, err
	}
	return
}

func total(rows []sample) (sum float64) { // want "rows stays in chunks"
	for _, r := range rows {
		sum += r.value
	}
	return sum
}

func lent() {
	rows, err := named() // want "rows stays in chunks: it is freed during"
	fmt.Println(total(rows), total(rows), len(rows), err)
	var warm []string // want "warm stays in chunks"
	for i, r := range rows {
		if r := r.value; r > 20 {
			warm = append(warm, strconv.Itoa(i), "and")
		}
	}
	for i, w := range warm { // want reduce
		w := w + "!"
		if i > 5 {
			break
		}
		fmt.Println(w, len(warm), len(rows))
	}
}

func sorted() {
	xs := make([]float64, 0, 100)   // want "xs stays in chunks: it is collected before"
	for in := lines(); in.Scan(); { // want reduce
		xs = append(xs, parse(in.Text()).value)
	}
	if len(xs) == 0 {
		return
	}
	sort.Slice(xs, func(i, j int) bool { return xs[i] < xs[j] })
	fmt.Println(xs[len(xs)/2], cap(xs), xs[:cap(xs)][cap(xs)-1])
}

func lengths(limit int) []int {
	ns := []int{}                   // want "ns stays in chunks: it is collected at"
	for in := lines(); in.Scan(); { // want reduce
		if n := len(in.Text()); n > limit {
			ns = append(ns, n)
		}
	}
	return ns
}

func names() []string {
	var found []string              // want "found stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		found = append(found, parse(in.Text()).name)
	}
	return found
}

var all []string // want "all stays in chunks"

func joined() {
	for range 3 { // want ordered
		all = append(all, names()...)
		all = append(all, strings.Fields("end of part")...)
	}
	// The blocks of one are shared, so the first pass may not free them.
	one := names() // want "one stays in chunks"
	all = append(all, one...)
	size := 0
	for _, name := range all {
		size += len(name)
	}
	for _, name := range one {
		size += size%7 + len(name)
	}
	if all = nil; len(all) == 0 {
		fmt.Println(size)
	}
}

func rounds() {
	type point struct {
		label string
		x     float64
	}
	var points []point              // want "points stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		s := parse(in.Text())
		points = append(points, point{s.name, s.value})
	}
	centre := 0.0
	for round := 0; round < 3; round++ { // want serial
		for _, p := range points {
			centre += (p.x + float64(len(p.label)) - centre) / 50
		}
	}
	for _, p := range points {
		if p.x > 30 {
			points = append(points, p)
		}
	}
	fmt.Println(centre, len(points))
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text = string(data)
	lent()
	sorted()
	fmt.Println(lengths(1<<20) == nil, len(lengths(12)), cap(lengths(0)))
	joined()
	rounds()
}
