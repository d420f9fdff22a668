// A commit panics while standard output and a file are buffered, and nothing is deferred.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	input, _ := os.Open(os.Args[1])
	f, _ := os.Create("out")
	w, stdout := bufio.NewWriter(f), bufio.NewWriter(os.Stdout)
	seen, n := make([]int, 2777), 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "buffered files are written beside"
		text := strings.Repeat(strings.ToUpper(in.Text()), 20)
		fmt.Fprintln(w, n, text)
		fmt.Fprintln(stdout, text)
		if n%301 == 0 {
			fmt.Println("row", n)
		}
		n += seen[n] + 1
	}
}
