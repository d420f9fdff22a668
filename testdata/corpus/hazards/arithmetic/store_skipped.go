// A sum is computed for every row, but some rows leave before it is stored.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func abandoned(in *bufio.Scanner) {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		next := total + len(in.Text())
		if strings.Contains(in.Text(), "-") {
			continue
		}
		total = next
	}
	fmt.Println(total)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	abandoned(bufio.NewScanner(strings.NewReader(text)))
}
