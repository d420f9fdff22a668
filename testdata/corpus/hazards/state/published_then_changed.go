// A row's own memory is linked into the state, and then changed by this row and the next.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type node struct {
	n    int
	next *node
	tags []string
}

func publishedThenChanged(in *bufio.Scanner) {
	var head *node
	total := 0
	for in.Scan() { // want ordered "ordered: .*head"
		p := &node{n: len(strings.ToUpper(in.Text())), next: head}
		head = p
		if p.next != nil {
			total += p.next.n
			p.next.n++
		}
		p.n *= 2
		total += p.n
	}
	fmt.Println(total)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	publishedThenChanged(bufio.NewScanner(strings.NewReader(text)))
}
