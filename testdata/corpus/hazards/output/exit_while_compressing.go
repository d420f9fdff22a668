// The program ends with no Close. The file must hold just the blocks that the script had finished.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

func write(z io.Writer, line string, n int) {
	fmt.Fprintf(z, "%x\n", sha256.Sum256([]byte(strconv.Itoa(n)+line)))
}

func main() {
	input, _ := os.Open(os.Args[1])
	f, _ := os.Create("out.gz")
	z := gzip.NewWriter(f)
	n := 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "gzip writers compress beside"
		for range 8 {
			n++
			write(z, strings.ToLower(in.Text()), n)
		}
		if n > 2000 {
			os.Exit(3)
		}
	}
}
