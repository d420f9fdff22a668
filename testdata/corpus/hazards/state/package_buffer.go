// A helper that looks pure uses a package-level buffer.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
)

var buf []byte

func reversed(s string) string {
	buf = append(buf[:0], s...)
	slices.Reverse(buf)
	return string(buf)
}

func main() {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*buf"
		fmt.Printf("%q\n", reversed(in.Text()))
	}
}
