// Closures that outlive the row share its variables, and have their own copies of a counter.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func closures(in *bufio.Scanner) {
	var kept []func() string
	for in.Scan() { // want ordered "ordered: .*kept"
		line, uses := strings.ToUpper(in.Text()), 0
		for i := 0; i < 3; i++ {
			kept = append(kept, func() string { uses++; return fmt.Sprint(line, i, uses) })
			if len(line)%2 == i {
				i++
			}
		}
		var depth func(int) int
		depth = func(n int) int {
			if n < 2 {
				return uses
			}
			return 1 + depth(n/2)
		}
		uses = depth(len(line))
	}
	for _, f := range kept {
		fmt.Println(f())
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	closures(bufio.NewScanner(strings.NewReader(text)))
}
