// Passes rename what these loops use, and calls stand between them and their state.
package main

import (
	"bufio"
	"container/heap"
	"fmt"
	"os"
	"slices"
	"sort"
	"strings"
)

type queue struct{ sort.IntSlice }

func (q *queue) Push(x any) { q.IntSlice = append(q.IntSlice, x.(int)) }
func (q *queue) Pop() any   { return nil }

func main() {
	var stations []string
	counts := map[string]int{}
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed+reduce `reduce: stations\n`
		name, _, _ := strings.Cut(in.Text(), ";")
		stations = append(stations, name)
		counts[name]++
	}
	slices.SortFunc(stations, func(a, b string) int { return counts[b] - counts[a] }) // want `by counts\[e\] descending`

	var problems []error
	var top queue
	last := ""
	for _, name := range stations { // want serial `top is changed` `problems is carried`
		upper := strings.ToUpper(strings.Repeat(name, 2))
		problems = append(problems[:len(problems)/2], fmt.Errorf("%s after %s", upper, last))
		heap.Push(&top, len(upper))
		last = upper
	}
	fmt.Println(problems, top)
}
