// An entry is printed through its pointer, and later rows of its key change it.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type box struct {
	name string
	n    int
}

func main() {
	boxes := map[int]*box{}
	var kept []*box
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		b := boxes[len(name)]
		if b == nil {
			b = &box{name: name}
			boxes[len(name)] = b
			kept = append(kept, b)
		}
		if b.n += len(cell); b.n%16 == 0 {
			fmt.Println(b)
		}
	}
	for _, b := range kept { // want reduce
		fmt.Println(*b)
	}
}
