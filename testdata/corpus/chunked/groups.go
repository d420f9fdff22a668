// Maps of groups that can be chunked, and near misses that cannot.
package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
)

type sample struct {
	name  string
	value float64
}

var text string

func samples() []sample {
	var rows []sample                                                 // want "rows stays in chunks"
	for in := bufio.NewScanner(strings.NewReader(text)); in.Scan(); { // want reduce
		name, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		rows = append(rows, sample{name, x})
	}
	return rows
}

func median(xs []float64) float64 {
	sort.Float64s(xs)
	return xs[len(xs)/2]
}

func isWarm(s sample) bool { return s.value > 10 }

func byName() map[string][]float64 {
	groups := make(map[string][]float64, 100) // want "groups is split by s.name"
	for _, s := range samples() {             // want keyed "only splits rows"
		if !isWarm(s) {
			continue
		}
		groups[s.name] = append(groups[s.name], s.value)
	}
	return groups
}

func sortedOnce() {
	groups := byName()
	var names []string
	for name := range groups {
		names = append(names, name)
	}
	sort.Slice(names, func(i, j int) bool {
		a, b := len(groups[names[i]]), len(groups[names[j]])
		return a > b || a == b && names[i] < names[j]
	})
	_, ok := groups["nobody"]
	fmt.Println(len(groups), ok)
	for _, name := range names {
		fmt.Println(name, groups[name][0], median(groups[name]), groups[name][0], cap(groups[name]))
	}
}

func readTwice() {
	type key struct {
		size int
		warm bool
	}
	groups := map[key][]sample{} // want "groups is split by"
	seen := 0
	for _, s := range samples() { // want keyed+reduce
		seen++
		k := key{len(s.name), isWarm(s)}
		groups[k] = append(groups[k], s)
	}
	rows, letters := 0, 0
	for _, group := range groups { // want reduce
		group := group[1:]
		rows += len(group)
	}
	for k := range maps.Keys(groups) { // want reduce
		if group, ok := groups[k]; ok {
			letters += len(group[len(group)-1].name)
		}
	}
	fmt.Println(seen, rows, letters)
}

func repeatedKeys() {
	groups := map[int][]float64{} // want "not split into groups: the keys in the loop .* are not known to differ"
	for _, s := range samples() { // want keyed
		groups[len(s.name)] = append(groups[len(s.name)], s.value)
	}
	sizes := slices.Sorted(maps.Keys(groups))
	sizes = append(sizes, sizes...)
	for _, size := range sizes {
		first := groups[size][0]
		fmt.Println(first, median(groups[size]))
	}
}

func sortedThenRead() {
	groups := map[int][]float64{} // want "not split into groups: a group is changed"
	for _, s := range samples() { // want keyed
		groups[len(s.name)] = append(groups[len(s.name)], s.value)
	}
	for _, xs := range groups {
		sort.Float64s(xs)
	}
	for _, size := range slices.Sorted(maps.Keys(groups)) { // want reduce
		fmt.Println(groups[size][0])
	}
}

func floatKeys() {
	groups := map[float64][]string{} // want "held whole: its keys"
	for _, s := range samples() {
		groups[s.value*0] = append(groups[s.value*0], s.name)
	}
	for zero, names := range groups {
		if zero == 0 {
			fmt.Println(zero, len(names))
		}
	}
}

var calls int

func next() int {
	calls++
	return calls % 3
}

func changingKey() {
	groups := map[int][]float64{}
	for _, s := range samples() {
		groups[next()] = append(groups[next()], s.value)
	}
	fmt.Println(len(groups[0]), len(groups[1]), calls)
}

func mayPanic() {
	defer func() { fmt.Println(recover()) }()
	groups := map[byte][]float64{} // want "groups is split by"
	defer func() { fmt.Println(len(groups), len(groups['a'])) }()
	for _, s := range samples() { // want keyed
		groups[s.name[3]] = append(groups[s.name[3]], s.value)
	}
}

func nilMap() {
	defer func() { fmt.Println(recover()) }()
	var groups map[string][]float64 // want "groups is split by"
	for _, s := range samples() {   // want keyed
		groups[s.name] = append(groups[s.name], s.value)
	}
	fmt.Println(groups == nil)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text = string(data)
	sortedOnce()
	readTwice()
	repeatedKeys()
	sortedThenRead()
	floatKeys()
	changingKey()
	mayPanic()
	nilMap()
}
