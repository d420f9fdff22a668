// A copy of a scanner shares its input, and goes on from where that stands.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func input() string {
	data, _ := io.ReadAll(os.Stdin)
	return string(data[:min(len(data), 50_000)])
}

func main() {
	in := bufio.NewScanner(strings.NewReader(input()))
	n := 0
	for in.Scan() { // want serial "is copied"
		if n += len(strings.ToUpper(in.Text())); n > 9000 {
			break
		}
	}
	twin := *in
	fmt.Println(n, twin.Text())
}
