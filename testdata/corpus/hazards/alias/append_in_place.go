// An append that only state decides on writes into the spare capacity of another slice.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func appendedInPlace(in *bufio.Scanner) {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		base := append(make([]int, 0, 4), len(strings.ToUpper(in.Text())))
		a := append(base, 1)
		if total += base[0]; total%2 == 0 {
			_ = append(base, 2)
		}
		fmt.Println(a)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	appendedInPlace(bufio.NewScanner(strings.NewReader(text)))
}
