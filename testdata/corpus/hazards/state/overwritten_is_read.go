// An earlier row's value still matters: the variable is read, or set only sometimes, or the place changes.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	previous, either, runs := "", "", 0
	var byLength [64]string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*runs.*previous.*either.*byLength"
		name, cell, _ := strings.Cut(in.Text(), ";")
		if len(name) != len(previous) {
			runs++
		}
		previous = name
		if len(name) == 7 {
			either = name
		} else if len(cell) == 3 {
			either = cell
		}
		byLength[len(name)%64] = cell
	}
	fmt.Println(previous, either, runs, byLength)
}
