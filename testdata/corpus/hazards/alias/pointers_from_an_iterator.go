// A new slice from slices.Collect holds pointers to memory that all rows share.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

type node struct {
	n    int
	next *node
	tags []string
}

var registry = []*node{{}, {}}

func registered(yield func(*node) bool) { _ = yield(registry[0]) && yield(registry[1]) }

func collectedPointers(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*p.n"
		p := slices.Collect(registered)[len(strings.ToUpper(in.Text()))%2]
		p.n = p.n*31 + len(in.Text())
	}
	fmt.Println(registry[0].n, registry[1].n)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	collectedPointers(bufio.NewScanner(strings.NewReader(text)))
}
