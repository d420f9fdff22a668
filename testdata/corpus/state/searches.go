// A set is searched by a loop that counts, and by one that does not stop at a match.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	var names []string
	var index struct{ sizes []int }
	left := uint8(9)
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed+reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		found := false
		for i := 0; i < len(names); i++ {
			if names[i] == name {
				found = true
				break
			}
		}
		if !found {
			names = append(names, name)
		}
		size, missing := len(cell), true
		for _, have := range index.sizes {
			if have == size {
				missing = false
			}
		}
		if missing {
			index.sizes = append(index.sizes, size)
		}
		left--
	}
	fmt.Println(names, index, left)
}
