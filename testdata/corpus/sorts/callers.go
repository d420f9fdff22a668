// Sorts whose comparator, key or type comes from a caller, and sorts of a slice in a struct.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"sort"
	"strings"
)

type reading struct{ station, degrees string }

func sortBy[T any, K cmp.Ordered](xs []T, key func(T) K) {
	slices.SortFunc(xs, func(a, b T) int { return cmp.Compare(key(a), key(b)) }) // want "parallel, by key"
}

func ordered(all []reading, compare func(a, b reading) int) {
	slices.SortStableFunc(all, compare) // want "parallel, by e.degrees"
}

func byDegrees(a, b reading) int { return strings.Compare(a.degrees, b.degrees) }

type by func(a, b *reading) bool

type sorter struct {
	all  []reading
	less by
}

func (s *sorter) Len() int           { return len(s.all) }
func (s *sorter) Swap(i, j int)      { s.all[i], s.all[j] = s.all[j], s.all[i] }
func (s *sorter) Less(i, j int) bool { return s.less(&s.all[i], &s.all[j]) }

func (less by) sort(all []reading) {
	s := &sorter{all: all, less: less}
	sort.Sort(s) // want "parallel, by len"
}

type readings []reading

func (r readings) Len() int      { return len(r) }
func (r readings) Swap(i, j int) { r[i], r[j] = r[j], r[i] }

type byStation struct {
	readings
	down bool
}

func (s byStation) Less(i, j int) bool {
	if s.down {
		return s.readings[i].station > s.readings[j].station
	}
	return s.readings[i].station < s.readings[j].station
}

func main() {
	var all []reading
	counts := map[string]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed+reduce
		station, degrees, _ := strings.Cut(in.Text(), ";")
		all = append(all, reading{station, degrees})
		counts[station]++
	}
	sortBy(all, func(r reading) string { return r.station })
	fmt.Println(all)
	ordered(all, byDegrees)
	fmt.Println(all)
	by(func(a, b *reading) bool { return len(a.station) < len(b.station) }).sort(all)
	fmt.Println(all)
	sort.Sort(sort.Reverse(byStation{all, len(all)%2 == 0})) // want "parallel, by e.station descending; or by e.station"
	fmt.Println(all)
	sort.Slice(all, func(i, j int) bool { return counts[all[i].station] < counts[all[j].station] }) // want `by counts\[e.station\]`
	fmt.Println(all)
}
