// Two appends to a line from ReadBytes share memory only if it has spare capacity.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func twoEndings(in *bufio.Reader) {
	for { // want reduce
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		yes, no := append(line, 'y'), append(line, 'n')
		fmt.Printf("%q %q\n", yes, no)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	twoEndings(bufio.NewReader(strings.NewReader(text)))
}
