// A helper sends a part of the row's string to a channel, which keeps it.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func offer(names chan string, name string) {
	select {
	case names <- name:
	default:
	}
}

func sent(in *bufio.Scanner) {
	names := make(chan string, 500)
	for in.Scan() { // want ordered "ordered: .*offer"
		name, _, _ := strings.Cut(in.Text(), ";")
		offer(names, strings.TrimSpace(name))
	}
	close(names)
	for name := range names {
		fmt.Println(name)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	sent(bufio.NewScanner(strings.NewReader(text)))
}
