// The output that a key asks for panics, and a deferred call sees how far the keys have got.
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
	defer func() { fmt.Println(seen) }()
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		n := len(in.Text())
		if seen[n]++; seen[n]%5 == 0 {
			fmt.Println(n, in.Text())
		}
		if seen[n] == 30 {
			out.WriteString("full")
		}
	}
}
