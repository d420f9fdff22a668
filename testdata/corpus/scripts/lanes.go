// Lanes prints each PeMS station's mean flow and occupancy in lane 2.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"strings"
)

var (
	count     = map[int]int{}
	flow      = map[int]int{}
	occupancy = map[int]float64{}
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func add(line string) {
	cells := strings.Split(line, ",")
	if len(cells) != 26 || cells[5] == "" {
		return
	}
	station := must(strconv.Atoi(cells[1]))
	count[station]++
	flow[station] += must(strconv.Atoi(cells[5]))
	occupancy[station] += must(strconv.ParseFloat(cells[6], 64))
}

func main() {
	log.SetFlags(0)
	for _, entry := range must(os.ReadDir(os.Args[1])) { // want keyed
		f := must(os.Open(filepath.Join(os.Args[1], entry.Name())))
		for lines := bufio.NewScanner(f); lines.Scan(); { // want keyed
			add(lines.Text())
		}
		f.Close()
	}
	var stations []int
	for s := range count {
		stations = append(stations, s)
	}
	sort.Ints(stations)
	for _, s := range stations { // want reduce
		n := float64(count[s])
		fmt.Println(s, count[s], float64(flow[s])/n, occupancy[s]/n)
	}
}

//oracle:input pems arg
