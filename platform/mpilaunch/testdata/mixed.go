// Mixed has one loop for each way in which a copy could be told from the original.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

type reading struct {
	name string
	t    float64
}

type node struct {
	sum  float64
	next *node
}

var errOdd = errors.New("odd line")

func parse(line string) (reading, error) {
	name, value, ok := strings.Cut(line, ";")
	t, err := strconv.ParseFloat(value, 64)
	if !ok || err != nil {
		return reading{}, errOdd
	}
	return reading{name, t}, nil
}

func open() *bufio.Scanner {
	f, err := os.Open(os.Args[1])
	if err != nil {
		panic(err)
	}
	return bufio.NewScanner(f)
}

func grouped() {
	byInitial := map[string][]float64{}
	for lines := open(); lines.Scan(); {
		r, err := parse(lines.Text())
		if err == errOdd {
			fmt.Println("skipped", len(lines.Text()))
			continue
		}
		byInitial[r.name[:1]] = append(byInitial[r.name[:1]], r.t)
	}
	for _, initial := range slices.Sorted(maps.Keys(byInitial)) {
		fmt.Println(initial, smoothed(byInitial[initial]))
	}
}

func smoothed(ts []float64) (level float64) {
	for _, t := range ts {
		level = 0.99*level + t
	}
	return level
}

func listed(least float64) {
	var all []reading
	for lines := open(); lines.Scan(); {
		if r, err := parse(lines.Text()); err == nil {
			all = append(all, r)
		}
	}
	for i, r := range all {
		fmt.Printf("%d %q %.3f\n", i, r.name, r.t)
	}
	byName := map[string][]float64{}
	for _, r := range all {
		if r.t > least {
			byName[r.name] = append(byName[r.name], r.t)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		fmt.Println(name, smoothed(byName[name]))
	}
}

func keyed() {
	level := map[string]float64{"unseen": 1}
	for lines := open(); lines.Scan(); {
		r, err := parse(lines.Text())
		if err != nil {
			continue
		}
		level[r.name] = 0.9*level[r.name] + r.t
	}
	fmt.Println(level)
}

// aliases returns parts of the script's own memory from its rows, and then changes them.
func aliases() {
	flat := make([]float64, 4000)
	var roomy, tight [][]float64
	var nodes []*node
	for i := range 1000 {
		roomy, tight = append(roomy, flat[4*i:4*i+2]), append(tight, make([]float64, 3, 5))
		nodes = append(nodes, &node{next: &node{}})
	}
	tails, heads, seconds := make([][]float64, 1000), make([][]float64, 1000), make([]*node, 1000)
	for i := range tails {
		tails[i], seconds[i] = longest(tight[:i+1])[1:], nodes[len(fmt.Sprint(i))].next
	}
	for i := range heads {
		heads[i] = longest(roomy[:i+1])
	}
	tails[900][0], seconds[500].sum = 7, 8
	heads[700] = append(heads[700], 9)
	fmt.Println(tight[900], cap(tails[900]), nodes[3].next.sum, flat[2802], cap(heads[600]))
}

func longest(rows [][]float64) (best []float64) {
	for _, row := range rows {
		if len(row) >= len(best) {
			best = row
		}
	}
	return best
}

func times() {
	stamps := make([]time.Time, 2000)
	for i := range stamps {
		stamps[i], _ = time.Parse(time.RFC3339, fmt.Sprintf("2020-01-01T00:00:00+%02d:00", i%3))
	}
	fmt.Println(stamps[1999], stamps[1] == stamps[1999], stamps[0] == stamps[1998])
}

func main() {
	grouped()
	listed(float64(len(os.Args)))
	keyed()
	aliases()
	times()
}
