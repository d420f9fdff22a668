// State decides at which moments a row's own memory is printed, while an inner loop changes it.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func seenInALaterTurn(in *bufio.Scanner) {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		window := make([]int, 2)
		for _, r := range strings.ToUpper(in.Text()) {
			if total += int(r); total%11 == 0 {
				fmt.Println(window)
			}
			window[0], window[1] = window[1], int(r)
		}
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	seenInALaterTurn(bufio.NewScanner(strings.NewReader(text)))
}
