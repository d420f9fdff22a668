// A list that grows in the call which gives its index. Go's compiler reads the list after that call.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type mean struct {
	sum float64
	n   int
}

func (m *mean) add(v float64) { m.sum, m.n = m.sum+v, m.n+1 }

type table struct {
	ids    map[string]int
	means  []mean
	counts []int
	cells  []string
}

func (t *table) id(name string) int {
	id, ok := t.ids[name]
	if !ok {
		id, t.ids[name] = len(t.means), len(t.means)
		t.means, t.counts, t.cells = append(t.means, mean{}), append(t.counts, 0), append(t.cells, "")
	}
	return id
}

func main() {
	t, repeats := &table{ids: map[string]int{}}, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		t.means[t.id(name)].add(v)
		t.counts[t.id(cell)]++
		t.cells[t.id(name+"!")] = cell
		n := t.counts[t.id(cell+"?")]
		repeats += n
	}
	fmt.Println(t.means, t.counts, t.cells, repeats)
}
