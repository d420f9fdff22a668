// Memory that each row overwrites cannot be copied for the row if its address is compared.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type cell struct{ n int }

func compared(in *bufio.Scanner) {
	p := new(cell)
	q, labels := p, map[*cell]string{p: "current"}
	for in.Scan() { // want reduce `reduce: .*\*p`
		*p = cell{len(in.Text())}
		fmt.Println(p == q, labels[p], strings.ToUpper(in.Text()))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	compared(bufio.NewScanner(strings.NewReader(text)))
}
