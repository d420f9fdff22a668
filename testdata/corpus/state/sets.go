// Slices serve as sets, in several spellings.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
)

func has(list []string, s string) bool {
	for _, have := range list {
		if s == have {
			return true
		}
	}
	return false
}

func main() {
	var names, cells, initials []string
	var index struct {
		sizes []int
		where []string
	}
rows:
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		if !slices.Contains(cells, cell) {
			cells = append(cells, cell)
		}
		if initial := name[:min(1, len(name))]; !has(initials, initial) {
			initials = append(initials, initial)
			fmt.Println(initial)
		}
		size, found := len(name), false
		for i := range index.sizes {
			if index.sizes[i] == size {
				found = true
				break
			}
		}
		if !found {
			index.sizes, index.where = append(index.sizes, size), append(index.where, name)
		}
		for _, have := range names {
			if have == name {
				continue rows
			}
		}
		names = append(names, name)
	}
	fmt.Println(names, cells, initials, index)
}
