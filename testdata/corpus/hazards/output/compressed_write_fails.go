// The file is closed under the compressor. The error must come at the row that finishes a block.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
)

func main() {
	input, _ := os.Open(os.Args[1])
	f, _ := os.Create("out.gz")
	z := gzip.NewWriter(f)
	n := 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "gzip writers compress beside"
		if n++; n == 40 {
			f.Close()
		}
		sum := sha256.Sum256(in.Bytes())
		if _, err := fmt.Fprintf(z, "%x %[1]d %[1]o %d\n", sum, n); err != nil {
			fmt.Println(n, err)
			return
		}
	}
	fmt.Println(z.Close())
}
