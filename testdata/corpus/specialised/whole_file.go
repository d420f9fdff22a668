// The string of a file that was read whole is a copy, which later changes to the bytes do not reach.
package main

import (
	"fmt"
	"os"
	"strings"
)

//oracle:input weather arg

func main() {
	raw, _ := os.ReadFile(os.Args[1])
	left := string(raw) // want "string is specialised"
	clear(raw)
	sizes := map[string]int{}
	for left != "" { // want keyed
		var row string
		row, left, _ = strings.Cut(left, "\n")
		name, rest, _ := strings.Cut(row, ";")
		sizes[name] += len(strings.ToUpper(rest))
	}
	fmt.Println(sizes)
}
