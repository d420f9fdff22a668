// After a panic, a deferred call asks the reader for its last row.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func lastWords(in *bufio.Scanner) {
	defer func() { fmt.Printf("stopped at %q\n", in.Text()) }()
	counts, n := make([]int, 5000), 0
	for in.Scan() { // want serial `last row|in\.Text`
		n += len(strings.ToUpper(in.Text()))
		counts[n]++
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	lastWords(bufio.NewScanner(strings.NewReader(text)))
}
