// Only state says which rows hold a size, and the others hold a number that no machine could allocate.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

func table(n int) []int { return make([]int, n) }

func alternating(in *bufio.Scanner) {
	isSize, total := false, 0
	for in.Scan() { // want ordered "ordered: .*isSize"
		n, _ := strconv.Atoi(in.Text())
		if isSize = !isSize; isSize {
			total += len(make([]int, n)) + len(strings.Repeat("ab", n)) + len(table(n))
		}
	}
	fmt.Println(total)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	rows := strings.Count(text, "\n")
	alternating(bufio.NewScanner(strings.NewReader(strings.Repeat("3\n14700096000000\n", rows))))
}
