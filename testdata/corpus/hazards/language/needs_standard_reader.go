// A library call needs a real bufio.Reader, so readers cannot be replaced.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func paired(text string) {
	rw := bufio.NewReadWriter(bufio.NewReader(strings.NewReader("")), bufio.NewWriter(os.Stdout))
	defer rw.Flush()
	n := 0
	for in := bufio.NewScanner(strings.NewReader(text)); in.Scan(); { // want serial "NewReadWriter"
		n += len(strings.ToUpper(in.Text()))
	}
	fmt.Fprintln(rw, n)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	paired(text)
}
