// The header's row, which runs before the stage starts, gives several keys one record, or stores nil.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type counter struct{ n, trail int }

func sharedByHeader(in *bufio.Scanner) {
	groups := map[int]*counter{}
	first := true
	for in.Scan() { // want ordered "ordered: .*groups"
		if first {
			first = false
			both := &counter{}
			groups[0], groups[1], groups[2] = both, both, both
			continue
		}
		key := len(in.Text()) % 5
		c := groups[key]
		if c == nil {
			c = &counter{}
			groups[key] = c
		}
		c.trail = c.trail*31 + len(in.Text())
	}
	fmt.Println(groups[0])
}

func nilByHeader(in *bufio.Scanner) {
	groups := map[int]*counter{}
	rows := 0
	defer func() { fmt.Println(recover() != nil, len(groups), rows) }()
	first := true
	for in.Scan() { // want ordered "ordered: .*groups" "ordered: .*rows"
		if first {
			first = false
			groups[20] = nil
			continue
		}
		key := len(in.Text())
		c, ok := groups[key]
		if !ok {
			c = &counter{}
			groups[key] = c
		}
		c.n++
		rows++
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	sharedByHeader(bufio.NewScanner(strings.NewReader(text)))
	nilByHeader(bufio.NewScanner(strings.NewReader(text)))
}
