// Lists and groups that are fields of a struct.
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

type dataset struct {
	rows    []row            // want "rows stays in chunks"
	byName  map[string][]int // want "byName is split"
	byWidth map[int][]string // want "byWidth is split"
	skipped int
}

func (d *dataset) add(r row) { d.rows = append(d.rows, r) }

func load() *dataset {
	d := &dataset{rows: make([]row, 0, 10), byName: map[string][]int{}, byWidth: make(map[int][]string, len(text)/1000)}
	for in := lines(); in.Scan(); { // want reduce
		d.add(parse(in.Text()))
	}
	return d
}

func (d dataset) total() (total int) {
	for i, r := range d.rows {
		total += i % 7 * r.length
	}
	return total
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text = string(data)
	d := load()
	fmt.Println(d.total(), len(d.rows), d.skipped)
	for _, r := range d.rows { // want keyed
		d.byName[r.name] = append(d.byName[r.name], r.length)
		d.byWidth[r.length] = append(d.byWidth[r.length], r.name)
	}
	for _, name := range slices.Sorted(maps.Keys(d.byName)) { // want reduce
		fmt.Println(name, slices.Max(d.byName[name]), len(d.byName[name]))
	}
	mixed := 0
	for width, names := range d.byWidth { // want reduce
		mixed += width * len(names[len(names)/2])
	}
	fmt.Println(mixed)
}
