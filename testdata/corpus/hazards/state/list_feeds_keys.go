// What is listed in row order comes back to the keys, so it cannot wait for them.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	var names, sizes []string
	ids, next := map[string]int{}, map[int]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: ids, names.*next"
		name, cell, _ := strings.Cut(in.Text(), ";")
		if _, ok := ids[name]; !ok {
			ids[name] = len(names)
			names = append(names, name)
		}
		fmt.Println(ids[name])
		if next[len(cell)]++; next[len(cell)]%7 == 0 {
			sizes = append(sizes, cell)
		}
		if len(sizes)%3 == 0 {
			next[len(cell)] += 2
		}
	}
	fmt.Println(ids, names, sizes, next)
}
