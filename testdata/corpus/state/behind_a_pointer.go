// Each branch finds the same map behind a pointer.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func load(into *map[string]int) {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, cell, _ := strings.Cut(in.Text(), ";")
		if len(name) > 4 {
			(*into)[name] += len(cell)
		} else {
			(*into)["(short)"]++
		}
	}
}

func main() {
	size := map[string]int{}
	load(&size)
	fmt.Println(size)
}
