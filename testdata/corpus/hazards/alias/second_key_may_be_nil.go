// That one key of a row has an entry says nothing of the other.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type box struct{ n int }

func main() {
	boxes := map[int]*box{}
	defer func() { fmt.Println(recover(), len(boxes), boxes[5]) }()
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		name, cell, _ := strings.Cut(in.Text(), ";")
		a, b := len(name), len(cell)+4
		if boxes[a] == nil {
			boxes[a] = new(box)
		}
		boxes[a].n++
		boxes[b].n *= 3
	}
}
