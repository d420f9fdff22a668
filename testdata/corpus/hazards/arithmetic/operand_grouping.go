// Chains of subtractions, divisions and float sums must keep their grouping when they are written again.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func chains(in *bufio.Scanner) {
	left, quotient, sum := 1000, 1<<62, 0.0
	for in.Scan() { // want ordered "ordered: .*left" "ordered: .*quotient" "ordered: .*sum"
		line := strings.ToUpper(in.Text())
		n, x := len(line), float64(strings.Count(line, "O"))
		left = left - n - 3
		quotient = quotient / 3 / 2
		quotient += n << 40
		sum = sum + x/7 + 0.1
	}
	fmt.Println(left, quotient, sum)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	chains(bufio.NewScanner(strings.NewReader(text)))
}
