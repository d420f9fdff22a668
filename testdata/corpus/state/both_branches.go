// An old entry and a new one are updated in separate branches.
//
//oracle:anyorder
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type tally struct {
	weight float64
	hits   int
}

func (t *tally) add(x float64) { t.weight += x; t.hits++ }

func start(x float64) *tally { return &tally{x, 1} }

func main() {
	byName, byCell := map[string]*tally{}, map[string]*tally{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		if old, ok := byName[name]; ok {
			old.add(v)
		} else {
			fresh := &tally{}
			fresh.add(v)
			byName[name] = fresh
		}
		if old := byCell[cell]; old == nil {
			byCell[cell] = start(v)
		} else {
			old.add(v)
		}
	}
	for _, t := range byName { // want reduce
		fmt.Println(*t)
	}
	fmt.Println(len(byCell), byCell["1.0"])
}
