// Assigning a map element to itself adds its key.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func selfAssignment(in *bufio.Scanner) {
	seen := map[int]int{}
	sizes := 0
	for in.Scan() { // want ordered "ordered: .*seen" "ordered: .*sizes"
		n := strings.Index(in.Text(), ";")
		seen[n] = seen[n]
		sizes += len(seen)
	}
	fmt.Println(sizes)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	selfAssignment(bufio.NewScanner(strings.NewReader(text)))
}
