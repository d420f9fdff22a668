// The two keys of a row may be equal, or be given the same memory.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type box struct{ n int }

func main() {
	swapped, boxes := map[int]int{}, map[int]*box{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: swapped.*boxes"
		name, cell, _ := strings.Cut(in.Text(), ";")
		a, b := len(name), len(cell)
		x, y := swapped[a], swapped[b]
		swapped[a] = x + 1
		swapped[b] = y + 2
		made := &box{n: a}
		if boxes[a] == nil {
			boxes[a] = made
		}
		boxes[a].n = boxes[a].n*3 + b
		if boxes[b+20] == nil {
			boxes[b+20] = made
		}
		boxes[b+20].n++
	}
	fmt.Println(swapped, boxes[5], boxes[24])
}
