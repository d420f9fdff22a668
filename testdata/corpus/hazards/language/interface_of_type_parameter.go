// A generic function asks for a method that takes its type parameter, and that method changes state.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type digest struct{ sum uint32 }

func (d *digest) Add(n int) { d.sum = d.sum*31 + uint32(n) }

func offer[T any](to any, v T) bool {
	adder, ok := to.(interface{ Add(T) })
	if ok {
		adder.Add(v)
	}
	return ok
}

func main() {
	d, taken := new(digest), 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce
		if offer(d, len(strings.ToUpper(in.Text()))) {
			taken++
		}
	}
	fmt.Println(d.sum, taken)
}
