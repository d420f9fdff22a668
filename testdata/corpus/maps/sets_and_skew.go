// A set of numbers that takes out duplicates, a map in which one key has most rows, and sorts of what they hold.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

type span struct{ low, high int64 }

func main() {
	seen := map[int64]bool{}   // want "stays in partitions"
	spans := map[uint32]span{} // want "stays in partitions"
	var distinct []string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		station, cell, _ := strings.Cut(in.Text(), ";")
		degrees, _ := strconv.ParseFloat(cell, 64)
		tenths := int64(degrees * 10)
		if !seen[tenths] {
			seen[tenths] = true
			distinct = append(distinct, station)
		}
		key := uint32(max(tenths, 200))
		s := spans[key]
		spans[key] = span{min(s.low, tenths), s.high + int64(len(station))}
	}
	fmt.Println(len(seen), distinct)
	fmt.Println(slices.SortedFunc(maps.Keys(seen), func(a, b int64) int { return cmp.Compare(b, a) })) // want "is parallel"
	keys := slices.Sorted(maps.Keys(spans))
	fmt.Println(slices.SortedStableFunc(slices.Values(keys), func(a, b uint32) int { // want "is parallel"
		return cmp.Or(cmp.Compare(spans[b].high%5, spans[a].high%5), cmp.Compare(a%3, b%3))
	}))

	// So many uses of one key at a time that the script gets a Go map again.
	sum := int64(0)
	for i := range 200_000 {
		sum += spans[uint32(sum+int64(i))%500].high
	}
	for i := range 1000 {
		delete(seen, sum%100)
		spans[uint32(i)] = span{sum, spans[uint32(i+1)].high}
		sum += spans[uint32(i/2)].high
	}
	fmt.Println(sum, len(seen), len(spans))
}
