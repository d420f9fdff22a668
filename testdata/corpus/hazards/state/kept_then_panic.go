// A row's memory is kept, and a panic that state decides shows it half changed.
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

func leftThenSeen(in *bufio.Scanner) (last *node) {
	total := 0
	defer func() { fmt.Println(recover(), last.n, last.tags) }()
	for in.Scan() { // want ordered "ordered: .*last"
		p := &node{tags: strings.Split(in.Text(), ";")}
		last = p
		total += len(p.tags[0])
		p.n = 1 / (1 - min(total/5000, 1))
		p.tags[0] = "finished"
	}
	return last
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	leftThenSeen(bufio.NewScanner(strings.NewReader("a;b\n" + text)))
}
