// Allkeys groups by all six ids, so that nearly every row is a group, and says how many groups have each size.
package main

import (
	"bufio"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

type cell struct {
	rows int
	v3   float64
}

func main() {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	cells := map[string]cell{} // want "all of it can spill"
	lines := bufio.NewScanner(f)
	lines.Scan()
	for lines.Scan() { // want keyed
		fields := strings.Split(lines.Text(), ",")
		if len(fields) != 9 {
			continue
		}
		v3, _ := strconv.ParseFloat(fields[8], 64)
		id := strings.Join(fields[:6], "|")
		c := cells[id]
		c.rows++
		c.v3 += v3
		cells[id] = c
	}
	sizes, large := map[int]int{}, 0
	for _, c := range cells {
		sizes[c.rows]++
		if c.v3 > 99 {
			large++
		}
	}
	for _, rows := range slices.Sorted(maps.Keys(sizes)) { // want reduce
		fmt.Println(rows, sizes[rows])
	}
	fmt.Println(large)
}

//oracle:input groups arg
