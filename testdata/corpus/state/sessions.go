// A key's finished runs are appended to one list.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type run struct {
	name        string
	first, last float64
	rows        int
}

type cutter struct {
	gap  float64
	open map[string]*run
	done []run
}

func (c *cutter) add(name string, v float64) {
	cur := c.open[name]
	if cur != nil && v-cur.last > c.gap {
		c.done = append(c.done, *cur)
		cur = nil
	}
	if cur == nil {
		cur = &run{name: name, first: v}
		c.open[name] = cur
	}
	cur.last = v
	cur.rows++
}

func main() {
	s := &cutter{gap: 20, open: map[string]*run{}}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed "c.done"
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		s.add(name, v)
	}
	fmt.Println(len(s.open), s.done)
}
