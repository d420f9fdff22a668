// An element of a package-level array is chosen by state, so prepare cannot load it.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

var widths = [...]int{3, 1, 4, 1, 5, 9, 2, 6}

func main() {
	in := bufio.NewScanner(os.Stdin)
	at, total := 0, 0
	for in.Scan() { // want ordered
		n := len(strings.Fields(strings.ToUpper(in.Text())))
		total += widths[at] * n
		at = (at + total) % len(widths)
	}
	fmt.Println(at, total)
}
