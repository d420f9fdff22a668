// The rows after the one that ends the loop hold a size that no machine could allocate.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

func footer(in *bufio.Scanner) {
	for in.Scan() { // want reduce
		n, _ := strconv.Atoi(in.Text())
		if n == 0 {
			break
		}
		fmt.Println(make([]int, n))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	rows := strings.Count(text, "\n")
	footer(bufio.NewScanner(strings.NewReader(strings.Repeat("3\n", rows) + "0\n" + strings.Repeat("14700096000000\n", rows))))
}
