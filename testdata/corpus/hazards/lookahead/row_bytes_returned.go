// A row's bytes are returned, and printed after the reader has gone on.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func nextLarge(in *bufio.Reader) []byte {
	total := 0
	for { // want ordered "ordered: .*total"
		line, err := in.ReadBytes('\n')
		if err != nil {
			return nil
		}
		if total += len(line); total > 2000 {
			return line
		}
	}
}

func firstLarge(in *bufio.Scanner) []byte {
	total := 0
	for in.Scan() { // want serial `in\.Bytes`
		if total += len(in.Bytes()); total > 2000 {
			return in.Bytes()
		}
	}
	return nil
}

func returnedBytes(in *bufio.Reader, other *bufio.Scanner) {
	first := firstLarge(other)
	a := nextLarge(in)
	b := nextLarge(in)
	for range 8 { // want serial `in is changed`
		nextLarge(in)
	}
	fmt.Printf("%q %q %q\n", first, a, b)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	returnedBytes(bufio.NewReader(strings.NewReader(text)), bufio.NewScanner(strings.NewReader(text)))
}
