// A branch for the first row is also taken whenever a record is unset again, so what it sets is not fixed.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	low, base, first, sum := 0, 0, true, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce "ordered: sum"
		name, cell, _ := strings.Cut(in.Text(), ";")
		n := len(name) * len(cell) % 17
		if low == 0 || first {
			base, first = len(name), false
		}
		if low == 0 || n < low {
			low = n
		}
		sum += base * len(cell)
	}
	fmt.Println(low, base, sum)
}
