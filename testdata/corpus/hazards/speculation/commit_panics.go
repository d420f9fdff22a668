// A keyed update panics where no row can foresee it, and a deferred call prints what came before.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func outOfRange(in *bufio.Scanner) {
	weights := make([]int, 5)
	totals := map[string]int{}
	defer func() { fmt.Println(recover(), totals) }()
	for in.Scan() { // want ordered "ordered: .*totals" "panic"
		line := in.Text()
		key, size := strings.ToUpper(line[:2]), strings.Index(line, ";24.9")+1
		n := totals[key]
		for range [2]int{} {
			n += weights[size] + 1
			if n%3 == 0 {
				break
			}
		}
		totals[key] = n
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	outOfRange(bufio.NewScanner(strings.NewReader(text)))
}
