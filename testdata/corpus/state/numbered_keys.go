// Keys that are numbered as they are first seen, and searches that give a position.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
)

func position(list []string, s string) int {
	for i, t := range list {
		if t == s {
			return i
		}
	}
	return -1
}

func addOnce(list []int, n int) []int {
	for _, m := range list {
		if m == n {
			return list
		}
	}
	return append(list, n)
}

func main() {
	ids, codes, widths := map[string]int{}, map[string]int{}, map[string][]int{}
	var names, cells, lowered []string
	var sizes []int
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		if _, ok := ids[name]; !ok {
			ids[name] = len(names)
			names = append(names, name)
		}
		if _, ok := codes[cell]; !ok {
			codes[cell] = len(codes)
		}
		if slices.Index(cells, cell) == -1 {
			cells = append(cells, cell)
		}
		if lower := strings.ToLower(name); position(lowered, lower) < 0 {
			lowered = append(lowered, lower)
		}
		sizes = addOnce(sizes, len(name))
		if !slices.Contains(widths[name], len(cell)) {
			widths[name] = append(widths[name], len(cell))
		}
	}
	fmt.Println(ids, names, codes, cells, lowered, sizes, widths)
}
