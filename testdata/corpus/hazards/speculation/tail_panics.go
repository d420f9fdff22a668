// The output that a key asks for panics, after that of all earlier rows.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func sometimes() *bufio.Writer {
	if len(os.Args) > 99 {
		return bufio.NewWriter(os.Stdout)
	}
	return nil
}

func main() {
	out, seen := sometimes(), map[int]int{}

	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		n := len(in.Text())
		if seen[n]++; seen[n]%5 == 0 {
			fmt.Println(n, in.Text())
		}
		if seen[n] == 30 {
			out.WriteString("full")
		}
	}
}
