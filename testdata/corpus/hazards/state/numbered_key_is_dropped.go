// A key that has been looked up before still matters: it was never added, or has gone, or its number is used.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
)

func main() {
	capped, recent, other, used := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	var ranked []string
	sum, late := 0, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*capped.*recent.*other.*used.*ranked"
		name, cell, _ := strings.Cut(in.Text(), ";")
		if _, ok := capped[name]; !ok && len(cell) == 4 {
			capped[name] = len(capped)
		}
		if _, ok := recent[name]; !ok {
			if recent[name] = len(recent); len(recent) > 20 {
				clear(recent)
			}
		}
		if _, ok := other[name]; !ok {
			other[cell] = len(other)
		}
		id, ok := used[name]
		if !ok {
			used[name] = len(used)
		}
		sum += id
		if at := slices.Index(ranked, name); at < 0 {
			ranked = append(ranked, name)
		} else if at > 0 {
			late++
		}
	}
	fmt.Println(capped, recent, other, used, ranked, sum, late)
}
