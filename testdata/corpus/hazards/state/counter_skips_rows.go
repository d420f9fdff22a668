// Neither counter is a row number: one skips some rows, and the other is stepped twice.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	kept, twice := 0, 0
	last, other := map[string]int{}, map[string]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: twice, other, kept and last"
		name, cell, _ := strings.Cut(in.Text(), ";")
		twice++
		other[cell] = twice
		if len(name) < 6 {
			twice++
			continue
		}
		kept++
		last[name] = kept
	}
	fmt.Println(last, other)
}
