// Lists and groups of named types, with methods and conversions.
package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

var text string

func lines() *bufio.Scanner { return bufio.NewScanner(strings.NewReader(text)) }

type row struct {
	name   string
	length int
}

func parse(line string) row {
	name, _, _ := strings.Cut(line, ";")
	return row{name, len(line)}
}

type (
	table  []row
	series []int
	index  map[string]series
)

func (t table) total(weight int) (total int) { // want "t stays in chunks"
	for i, r := range t {
		total += i % weight * r.length
	}
	return total
}

func (s series) String() string { return fmt.Sprint(len(s), " from ", s[0]) }

func (x index) size() int { return len(x) }

func load() table {
	t := table(nil)                 // want "t stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		t = append(t, parse(in.Text()))
	}
	return t
}

func count(rows []row) (n int) {
	for range rows {
		n++
	}
	return n
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text = string(data)
	t := load() // want "t stays in chunks"
	fmt.Println(t.total(7), count(t), count([]row(t)))
	byName := index{}     // want "byName is split"
	for _, r := range t { // want keyed
		byName[r.name] = append(byName[r.name], r.length)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) { // want reduce
		fmt.Println(name, byName[name], byName.size())
	}
	fmt.Printf("%T\n", t)
}
