// Standard output is compressed, through a buffer on either side.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
)

func main() {
	input, _ := os.Open(os.Args[1])
	under := bufio.NewWriter(os.Stdout)
	defer under.Flush()
	z := gzip.NewWriter(under)
	defer z.Close()
	out := bufio.NewWriterSize(z, 100)
	defer out.Flush()
	n := 0
	for in := bufio.NewScanner(input); in.Scan(); n++ { // want ordered+reduce "gzip writers compress beside"
		out.WriteString(strings.ToUpper(in.Text()))
		fmt.Fprintf(out, " %x\n", sha256.Sum256(in.Bytes()))
	}
	fmt.Fprintln(os.Stderr, n)
}
