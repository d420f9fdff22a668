// One allocation of a row is stored under each of its keys.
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

func sharedGroups(in *bufio.Scanner) {
	groups := map[string]*node{}
	for in.Scan() { // want ordered "ordered: .*groups"
		both := &node{}
		for _, key := range strings.Split(in.Text(), ";") {
			key = key[:min(len(key), 2)]
			if groups[key] == nil {
				groups[key] = both
			}
			groups[key].n = groups[key].n*3 + len(key)
		}
	}
	fmt.Println(groups["Sk"], groups["13"], len(groups))
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	sharedGroups(bufio.NewScanner(strings.NewReader(text)))
}
